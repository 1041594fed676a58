package expr

import (
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"github.com/writ-kernel/writ/domain"
)

// readings is the variable inputs. Any look at one that is unavailable fails,
// even a test for its presence, so that no rule takes an outage for an answer.
type readings struct {
	// Mapper has the names, and no values.
	traits.Mapper
	evaluation *evaluation
	parsed     map[string]ref.Val
}

func inputs(e *evaluation) any {
	if e.inputs == nil {
		names := make(map[string]any, len(e.facts.Inputs))
		for name := range e.facts.Inputs {
			names[name] = nil
		}
		e.inputs = &readings{types.NewStringInterfaceMap(values, names), e, map[string]ref.Val{}}
	}
	return e.inputs
}

func (r *readings) Get(key ref.Val) ref.Val {
	name := stringOf(key)
	if r.parsed[name] == nil {
		r.parsed[name] = r.parse(name)
	}
	return r.parsed[name]
}

func (r *readings) Find(key ref.Val) (ref.Val, bool) { return r.Get(key), true }

func (r *readings) Contains(key ref.Val) ref.Val {
	if value := r.Get(key); types.IsError(value) {
		return value
	}
	return types.True
}

func (r *readings) parse(name string) ref.Val {
	unavailable := func(cause any) ref.Val {
		return types.NewErr("input %s is unavailable: %v", domain.Clip(name, 80), cause)
	}
	reading, fetched := r.evaluation.facts.Inputs[name]
	r.evaluation.spend(errorCost + len(reading.Value)/2)
	switch {
	case !fetched:
		return unavailable("it was not fetched")
	case reading.Error != "":
		return unavailable(reading.Error)
	}
	value, err := domain.ParseJSON(reading.Value, domain.MaxNesting)
	if err != nil {
		return unavailable(err)
	}
	return values.NativeToValue(value)
}
