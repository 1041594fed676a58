package httpapi

import (
	"cmp"
	"encoding/json"

	"github.com/writ-kernel/writ/domain"
)

type tool struct {
	Name        string          `json:"name"`
	Version     string          `json:"version,omitempty"`
	Description string          `json:"description,omitempty"`
	Effect      domain.Effect   `json:"effect"`
	Schema      json.RawMessage `json:"schema,omitempty"`
}

type toolList struct {
	Tools []tool  `json:"tools"`
	Next  *string `json:"next"`
}

func (a *api) listTools(x *exchange, _ *none) (toolList, error) {
	list := toolList{Tools: []tool{}}
	for _, t := range a.Kernel.Tools(x.Context()) {
		list.Tools = append(list.Tools, tool{t.Name, t.Version, t.Description, cmp.Or(t.Effect, domain.EffectWrite), t.Schema})
	}
	return list, nil
}
