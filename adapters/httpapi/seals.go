package httpapi

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/writ-kernel/writ/adapters/internal/wire"
	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
	"github.com/writ-kernel/writ/projections"
)

type redeemRequest struct {
	Seal      string          `json:"seal"`
	Arguments json.RawMessage `json:"arguments,omitempty" doc:"Those that the executor is about to use."`
	Tool      string          `json:"tool,omitempty" doc:"The tool that it is about to run. Without it, a seal for any external tool will do."`
}

func (a *api) redeemSeal(x *exchange, body *redeemRequest) (Transaction, error) {
	arguments, err := domain.ParseArguments(body.Arguments)
	if err != nil {
		return Transaction{}, err
	}
	answer, err := a.Kernel.RedeemSeal(x.Context(), commands.Redemption{By: x.by, Seal: strings.TrimSpace(body.Seal), Tool: body.Tool, Arguments: arguments})
	if err != nil {
		return Transaction{}, err
	}
	return wire.Of(answer), nil
}

type outcomeRequest struct {
	Status  domain.Status   `json:"status" enum:"executed,failed,blocked,unknown" doc:"Blocked is only for when nothing ran."`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   string          `json:"error,omitempty" doc:"Why it is not executed, or why there is no result."`
	Attempt *string         `json:"attempt,omitempty" format:"uuid" doc:"From the redemption's answer. It is needed once a key has had several seals redeemed."`
}

func (a *api) reportOutcome(x *exchange, body *outcomeRequest) (Transaction, error) {
	id, idErr := x.id()
	attempt, attemptErr := attemptNamed(body.Attempt)
	if err := cmp.Or(idErr, attemptErr); err != nil {
		return Transaction{}, err
	}
	answer, err := a.Kernel.ReportOutcome(x.Context(), id, commands.Report{
		By: x.by, Attempt: attempt, Status: domain.Status(strings.ToLower(string(body.Status))), Result: body.Result, Error: body.Error,
	})
	return a.show(x, answer, err)
}

// RefusedSealList is one page of refused redemptions.
type RefusedSealList struct {
	Refusals []projections.RefusedSeal `json:"refusals"`
	Next     *string                   `json:"next" doc:"The cursor of the next page, or null."`
}

func (a *api) listRefusedSeals(x *exchange, _ *none) (RefusedSealList, error) {
	rows, next, err := readRows(x, func(page projections.Page) ([]projections.RefusedSeal, error) {
		return a.Views.RefusedSeals(x.Context(), page)
	}, func(row projections.RefusedSeal) eventstore.Position { return row.Cursor })
	return RefusedSealList{append([]projections.RefusedSeal{}, rows...), next}, err
}
