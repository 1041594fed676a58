package expr

import (
	"encoding/json"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

// adapter turns facts into CEL values one level at a time, as they are read, and
// lets no number through but an exact one.
type adapter struct{}

var values adapter

func (a adapter) NativeToValue(native any) ref.Val {
	switch native := native.(type) {
	case types.Int:
		return wholeNumber(int64(native))
	case ref.Val:
		return native
	case json.Number:
		exact := new(number)
		if _, _, err := exact.SetString(string(native)); err != nil {
			return types.WrapErr(err)
		}
		return exact
	case []int:
		// CEL's own list of ints would hand them out without asking this adapter.
		items := make([]ref.Val, len(native))
		for i, item := range native {
			items[i] = wholeNumber(int64(item))
		}
		return types.NewRefValList(a, items)
	case map[string]any:
		return types.NewStringInterfaceMap(a, native)
	case []any, []ref.Val:
		return types.NewDynamicList(a, native)
	default:
		return types.DefaultTypeAdapter.NativeToValue(native)
	}
}
