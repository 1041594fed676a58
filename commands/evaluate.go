package commands

import (
	"context"

	"github.com/writ-kernel/writ/domain"
)

// toolFor finds a call's tool. An evaluation has one that does nothing, so that
// asks, labels, keys and receipts work for it as for any call.
func (s *setup) toolFor(ctx context.Context, phase domain.Phase, name string) *Tool {
	if phase.JudgesContent() {
		return &Tool{Name: name, Effect: domain.EffectReadOnly, Actuator: nothing{}}
	}
	return s.Catalog.Tool(ctx, name)
}

type nothing struct{}

func (nothing) Destination() (kind, address string) { return "none", "" }

func (nothing) Actuate(context.Context, Dispatch) Outcome {
	return Outcome{Status: domain.StatusExecuted}
}
