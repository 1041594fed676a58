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
	External    bool            `json:"external,omitempty" doc:"An allowed call ends sealed, and its caller takes the seal to an executor."`
	NeedsKey    bool            `json:"requires_key,omitempty" doc:"The caller must give a key."`
	KeyPattern  string          `json:"key_pattern,omitempty"`
}

type toolList struct {
	Tools []tool  `json:"tools"`
	Next  *string `json:"next"`
}

func (a *api) listTools(x *exchange, _ *none) (toolList, error) {
	list := toolList{Tools: []tool{}}
	for _, t := range a.Kernel.Tools(x.Context()) {
		listed := tool{
			Name: t.Name, Version: t.Version, Description: t.Description, Effect: cmp.Or(t.Effect, domain.EffectWrite), Schema: t.Schema,
			External: t.External, NeedsKey: t.NeedsKey && t.Key == nil,
		}
		if t.KeyPattern != nil {
			listed.KeyPattern = t.KeyPattern.String()
		}
		list.Tools = append(list.Tools, listed)
	}
	return list, nil
}
