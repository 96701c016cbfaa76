package expr

import (
	"cmp"
	"math"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// checkOrdered refuses NaN. CEL makes every comparison with it false, and "amount > limit" would let it through.
func checkOrdered(value ref.Val) ref.Val {
	if number, is := value.(types.Double); is && math.IsNaN(float64(number)) {
		return types.NewErr("NaN cannot be ordered")
	}
	return value
}

// sortedMap iterates in the order of its keys, so that an expression always gives the same value.
type sortedMap struct{ traits.Mapper }

func inKeyOrder(value ref.Val) ref.Val {
	if members, is := value.(traits.Mapper); is {
		return sortedMap{members}
	}
	return value
}

func (m sortedMap) Iterator() traits.Iterator {
	var keys []ref.Val
	for each := m.Mapper.Iterator(); each.HasNext() == types.True; {
		keys = append(keys, each.Next())
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		var order types.Int
		if comparer, is := a.(traits.Comparer); is {
			order, _ = comparer.Compare(b).(types.Int)
		}
		return cmp.Or(cmp.Compare(a.Type().TypeName(), b.Type().TypeName()), int(order))
	})
	return types.NewRefValList(types.DefaultTypeAdapter, keys).Iterator()
}
