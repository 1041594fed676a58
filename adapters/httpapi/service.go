package httpapi

import "encoding/json"

type health struct {
	Status string `json:"status"`
}

func (*api) health(*exchange, *none) (health, error) { return health{"ok"}, nil }

func (a *api) ready(x *exchange, _ *none) (health, error) {
	return health{"ok"}, a.Kernel.Ready(x.Context())
}

func (a *api) keys(*exchange, *none) (json.RawMessage, error) { return a.Kernel.PublicKeys(), nil }
