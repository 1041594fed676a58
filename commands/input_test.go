package commands_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// withInput adds an input, and a rule that denies pay unless the input is true.
func withInput(input commands.Input) change {
	untrue := func(facts *domain.Facts) (bool, error) {
		if reading := facts.Inputs[input.Name]; reading.Error != "" {
			return false, errors.New(reading.Error)
		}
		return string(facts.Inputs[input.Name].Value) != "true", nil
	}
	return func(setup *commands.Setup) {
		setup.Inputs = append(setup.Inputs, input)
		withRule(domain.Rule{Name: input.Name, Tools: domain.Patterns{"pay"}, When: untrue, Then: domain.VerdictDeny, Inputs: []string{input.Name}})(setup)
	}
}

func saysAfter(delay time.Duration, value string) source {
	return func(ctx context.Context, dispatch commands.Dispatch) commands.Outcome {
		outcome := take(delay)(ctx, dispatch)
		outcome.Output = []byte(value)
		return outcome
	}
}

func TestAnInputIsFetchedForEachDecisionAndRecorded(t *testing.T) {
	var open atomic.Bool
	var fetches atomic.Int64
	market := source(func(context.Context, commands.Dispatch) commands.Outcome {
		fetches.Add(1)
		return commands.Outcome{Status: executed, Output: must(json.Marshal(open.Load()))}
	})
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		open.Store(true)
		wantEqual(t, "reading", string(r.execute(pay("k", small)).is(executed).attempt().Ruling.Inputs["open"].Value), "true")
		r.wantEvents(streamOf("k"), "ExecutionClaimed", "Sealed", "ActuationStarted", "OutcomeRecorded")
		r.execute(pay("k", small)).replayed(true)
		r.execute(pay("", small, calling("look"))).is(executed)
		wantEqual(t, "fetches", fetches.Load(), 1)

		held := r.launch(t.Context(), pay("asks", large, waiting(askExpiry)))
		open.Store(false)
		r.answer(r.read("asks"), domain.ActionAccept)
		held().is(blocked).because(domain.ClassDenied)
	}, withInput(commands.Input{Name: "open", Actuator: market}))
}

func TestInputsAreFetchedTogetherOutsideEveryTurn(t *testing.T) {
	slow := saysAfter(time.Second, "true")
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		began := time.Now()
		first, second := r.launch(t.Context(), pay("1", small)), r.launch(t.Context(), pay("2", small))
		first().is(executed)
		second().is(executed)
		wantEqual(t, "fake time", time.Since(began), time.Second)
	}, withLabels, withBudget("b", "10"), withInput(commands.Input{Name: "a", Actuator: slow}), withInput(commands.Input{Name: "b", Actuator: slow}))
}

func TestAnUnavailableInputRefusesOnlyTheCallsThatNeedIt(t *testing.T) {
	yes := saysAfter(0, "true")
	anHourOld := func(answer json.RawMessage) (json.RawMessage, time.Time, error) {
		return answer, time.Now().Add(-time.Hour), nil
	}
	for cause, input := range map[string]commands.Input{
		"no answer within 5s": {Actuator: saysAfter(time.Hour, "true")},
		"stale: 2s old":       {Actuator: saysAfter(2*time.Second, "true"), MaxAge: time.Second},
		"stale: 1h":           {Actuator: yes, MaxAge: time.Minute, Value: anHourOld},
		"at most 65536":       {Actuator: saysAfter(0, strings.Repeat("1", 70000))},
		"empty":               {Actuator: saysAfter(0, "")},
		"repeated":            {Actuator: saysAfter(0, `{"a":1,"a":2}`)},
		"refused":             {Actuator: source(answer(commands.Outcome{Status: blocked, Failure: domain.Fail(domain.ClassUnreachable, "refused")}))},
		"panic":               {Actuator: source(nil)},
		"no read-only tool":   {Tool: "pay"},
		"not fetched for pay": {Actuator: yes, Tools: domain.Patterns{"sell"}},
	} {
		input.Name = "nav"
		simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
			if got := r.execute(pay("k", small)).is(blocked).attempt().Failure.Message; !strings.Contains(got, cause) {
				t.Errorf("%q does not say %q", got, cause)
			}
			r.execute(pay("", small, calling("look"))).is(executed)
			r.wantEffects(1)
		}, withInput(input))
	}
}

func TestAReadOnlyToolCanBeAnInput(t *testing.T) {
	echo := source(func(_ context.Context, dispatch commands.Dispatch) commands.Outcome {
		return commands.Outcome{Status: executed, Output: must(json.Marshal(string(dispatch.Arguments) == `{"amount":5}`))}
	})
	theCall := func(facts *domain.Facts) (json.RawMessage, error) { return facts.Arguments.JSON(), nil }
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("five", 5)).is(executed)
		r.execute(pay("six", 6)).is(blocked)
	}, withInput(commands.Input{Name: "five", Tool: "look", Arguments: theCall}),
		func(setup *commands.Setup) { setup.Catalog.(catalog)["look"].Actuator = echo })
}

func TestANarrowedCallIsJudgedOnInputsOfItsOwn(t *testing.T) {
	isFive := source(func(_ context.Context, dispatch commands.Dispatch) commands.Outcome {
		return commands.Outcome{Status: executed, Output: must(json.Marshal(string(dispatch.Arguments) == `{"amount":5}`))}
	})
	input := commands.Input{Name: "five", Actuator: isFive, Arguments: func(f *domain.Facts) (json.RawMessage, error) { return f.Arguments.JSON(), nil }}
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		ruling := r.execute(pay("k", 90)).is(executed).attempt().Ruling
		wantEqual(t, "readings", string(ruling.Inputs["five"].Value)+" "+string(ruling.NarrowedInputs["five"].Value), "false true")
	}, withInput(input), narrowingTo(constant(decimal("5"))), func(setup *commands.Setup) { setup.Policy.Rules[2].Then = domain.VerdictAsk })
}

func TestAHungInputMakesNoOtherStale(t *testing.T) {
	unread := func(setup *commands.Setup) {
		setup.Inputs = append(setup.Inputs, commands.Input{Name: "hung", Actuator: saysAfter(time.Hour, "true")})
		setup.Policy.Rules[0].Inputs = []string{"hung"}
	}
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("k", small)).is(executed)
	}, withInput(commands.Input{Name: "nav", Actuator: saysAfter(time.Millisecond, "true"), MaxAge: time.Second}), unread)
}
