package expr

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"holdfast.dev/holdfast/internal/schema"
)

// fromJSON turns what schema.Decode returns into a CEL value, reusing its maps.
func fromJSON(value any, shape schema.Shape) ref.Val {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = fromJSON(member, shape.Property(key))
		}
		return newObject(value)
	case []any:
		items := make([]ref.Val, len(value))
		for i, item := range value {
			items[i] = fromJSON(item, shape.Item(i))
		}
		return types.NewRefValList(types.DefaultTypeAdapter, items)
	case json.Number:
		return fromNumber(string(value), shape)
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// fromNumber converts a canonical number. A whole one never loses a digit, whatever the schema says.
func fromNumber(number string, shape schema.Shape) ref.Val {
	if n, err := strconv.ParseInt(number, 10, 64); err == nil {
		if shape.IsNumber() && -maxExactDouble <= n && n <= maxExactDouble {
			return types.Double(n)
		}
		return types.Int(n)
	}
	if n, err := strconv.ParseUint(number, 10, 64); err == nil {
		return types.Uint(n)
	}
	f, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return hugeNumber(number)
	}
	if fraction := strings.Contains(number, ".") && f > -maxExactDouble && f < maxExactDouble; !fraction {
		if back, _ := fromDouble(f); string(back) != number {
			return hugeNumber(number)
		}
	}
	return types.Double(f)
}

const maxExactDouble = 1 << 53

func newObject(members map[string]any) ref.Val {
	return types.NewStringInterfaceMap(types.DefaultTypeAdapter, members)
}

// hugeNumber is a number that no CEL type holds. It can be passed on, and tested for equality with another.
// Arithmetic and ordering are errors, never approximations.
type hugeNumber string

var hugeNumberType = types.NewOpaqueType("huge_number")

func (n hugeNumber) ConvertToNative(target reflect.Type) (any, error) {
	return nil, fmt.Errorf("%s is too large for %s", string(n), target)
}

func (n hugeNumber) ConvertToType(target ref.Type) ref.Val {
	if target == types.TypeType {
		return hugeNumberType
	}
	return types.NewErr("%s is too large for %s", string(n), target.TypeName())
}

func (n hugeNumber) Equal(other ref.Val) ref.Val { return types.Bool(other == ref.Val(n)) }
func (hugeNumber) Type() ref.Type                { return hugeNumberType }
func (n hugeNumber) Value() any                  { return json.Number(n) }
