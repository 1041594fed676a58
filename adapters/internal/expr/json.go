package expr

import (
	"bytes"
	"encoding/json"
	"fmt"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
)

// whole charges for all of a value, which may hold one large part many times over.
func whole(e *evaluation, value, _ ref.Val) ref.Val {
	e.spendOn(value)
	return value
}

// plainValue turns a value into what encoding/json writes exactly.
func plainValue(value ref.Val) (_ any, err error) {
	switch value := value.(type) {
	case *types.Err:
		return nil, value
	case *number:
		return json.Number(value.Text('f')), nil
	case types.String, types.Bool:
		return value.Value(), nil
	case types.Timestamp, types.Duration:
		return value.ConvertToType(types.StringType).Value(), nil
	case types.Null:
		return json.RawMessage("null"), nil
	case *types.Optional:
		if !value.HasValue() {
			return plainValue(types.NullValue)
		}
		return plainValue(value.GetValue())
	case traits.Lister:
		items := make([]any, length(value))
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], err = plainValue(value.Get(types.Int(i)))
		}
		return items, err
	case traits.Mapper:
		object := make(map[string]any, length(value))
		for name := range elements(value) {
			if object[stringOf(name)], err = plainValue(value.Get(name)); err != nil {
				return nil, err
			}
		}
		return object, nil
	case record:
		return value.plain(), nil
	default:
		return nil, fmt.Errorf("JSON has no %s", value.Type().TypeName())
	}
}

// plain leaves out a field that cannot be read, such as an absent deadline.
func (r record) plain() map[string]any {
	object := map[string]any{}
	for name := range r.shape.fields {
		if part, err := plainValue(r.Get(types.String(name))); err == nil {
			object[name] = part
		}
	}
	return object
}

// marshal leaves <, > and & as they are, so that a rule finds them.
func marshal(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}
