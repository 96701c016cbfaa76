package expr

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strconv"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"holdfast.dev/holdfast/internal/schema"
)

// encode returns a CEL value as canonical JSON. CEL's own conversion would turn large integers into strings.
func encode(value ref.Val) (json.RawMessage, error) {
	if roomAfter(value, MaxValueBytes) < 0 {
		return nil, errTooLarge
	}
	doc, err := toJSON(value)
	if err != nil {
		return nil, err
	}
	return schema.Encode(doc), nil
}

func encodeAsText(value ref.Val) ref.Val {
	doc, err := encode(checkWhole(value))
	if err != nil {
		return types.WrapErr(err)
	}
	return types.String(doc)
}

func toJSON(value ref.Val) (any, error) {
	switch value := present(value).(type) {
	case types.Null:
		return nil, nil
	case types.Bool:
		return bool(value), nil
	case types.Int:
		return json.Number(strconv.FormatInt(int64(value), 10)), nil
	case types.Uint:
		return json.Number(strconv.FormatUint(uint64(value), 10)), nil
	case types.Double:
		return fromDouble(float64(value))
	case hugeNumber:
		return json.Number(value), nil
	case types.String:
		return string(value), nil
	case types.Bytes:
		return base64.StdEncoding.EncodeToString(value), nil
	case types.Timestamp, types.Duration:
		return toJSON(value.ConvertToType(types.StringType))
	case traits.Mapper:
		return toObject(value)
	case traits.Lister:
		return toArray(value)
	default:
		return nil, fmt.Errorf("JSON cannot hold a value of type %s", value.Type().TypeName())
	}
}

func toObject(value traits.Mapper) (map[string]any, error) {
	members := map[string]any{}
	for keys := value.Iterator(); keys.HasNext() == types.True; {
		key := keys.Next()
		name, ok := key.(types.String)
		if !ok {
			return nil, fmt.Errorf("the keys of a JSON object are strings, not %s", key.Type().TypeName())
		}
		member, err := toJSON(value.Get(key))
		if err != nil {
			return nil, err
		}
		members[string(name)] = member
	}
	return members, nil
}

func toArray(value traits.Lister) ([]any, error) {
	var items []any
	for each := value.Iterator(); each.HasNext() == types.True; {
		item, err := toJSON(each.Next())
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

func fromDouble(f float64) (json.Number, error) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return "", fmt.Errorf("JSON cannot hold the number %v", f)
	}
	number, err := schema.Canonical(strconv.AppendFloat(nil, f, 'e', -1, 64))
	return json.Number(number), err
}

// present unwraps an optional value. An empty one is null.
func present(value ref.Val) ref.Val {
	optional, ok := value.(*types.Optional)
	if !ok {
		return value
	}
	if !optional.HasValue() {
		return types.NullValue
	}
	return present(optional.GetValue())
}
