package httptool

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/writ-kernel/writ/domain"
)

// maxFormBytes bounds a form, in which a long name is repeated for everything below it.
const maxFormBytes = 4 * domain.MaxRequestBytes

type form struct {
	url.Values
	size int
}

// encodeForm spells what is nested as most payment APIs read it: metadata[order]=7, items[0][price]=5.
func encodeForm(object json.RawMessage) ([]byte, error) {
	value, err := domain.ParseJSON(object, 2*domain.MaxNesting)
	fields, isObject := value.(map[string]any)
	if err != nil || !isObject {
		return nil, errors.New("it is not an object")
	}
	f := form{Values: url.Values{}}
	for name, field := range fields {
		if err := f.add(name, field); err != nil {
			return nil, err
		}
	}
	return []byte(f.Encode()), nil
}

func (f *form) add(name string, value any) (err error) {
	if f.size += len(name); f.size > maxFormBytes {
		return fmt.Errorf("its names come to more than %d MiB", maxFormBytes>>20)
	}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for part, field := range value {
			if part == "" || strings.ContainsAny(part, "[]") {
				return fmt.Errorf("a name within %s is empty or has a bracket", domain.Clip(name, 80))
			}
			if err := f.add(name+"["+part+"]", field); err != nil {
				return err
			}
		}
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			switch value[i].(type) {
			case map[string]any, []any:
				err = f.add(fmt.Sprintf("%s[%d]", name, i), value[i])
			default:
				err = f.add(name, value[i])
			}
		}
	default:
		f.Add(name, fmt.Sprint(value))
	}
	return err
}
