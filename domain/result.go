package domain

import (
	"encoding/json"
	"sync"
	"time"
)

// Review is the rules' look at what a tool answered.
type Review struct {
	Policy       *Policy
	PolicyDigest Digest
	// Written are the session's written labels.
	Written Labels
	Inputs  Readings
	// Result is the whole answer, as NewOutput gives it.
	Result json.RawMessage
}

// Facts is what the rules of the tool_result phase read about a sealed attempt.
func (r Review) Facts(attempt Attempt, now time.Time) (*Facts, error) {
	arguments, err := ParseArguments(attempt.Arguments())
	facts := attempt.Claim.facts(arguments, attempt.Tool, now)
	facts.Phase, facts.Labels, facts.Inputs = PhaseToolResult, r.Policy.LabelsOf(r.Written), r.Inputs.at(now)
	facts.Result = sync.OnceValues(func() (any, error) {
		if len(r.Result) == 0 {
			return nil, nil //nolint:nilnil // no answer reads as null
		}
		return ParseJSON(r.Result, maxResultNesting)
	})
	return facts, err
}

// Rule judges the answer.
func (r Review) Rule(attempt Attempt, now time.Time) *Ruling {
	facts, err := r.Facts(attempt, now)
	if err != nil {
		return r.Withhold(err)
	}
	facts.discreet = true
	judged := r.Policy.Judge(facts)
	return &Ruling{Decision: judged.Decision, Policy: r.PolicyDigest, Labels: facts.Labels, Inputs: facts.Inputs, Sets: judged.Sets}
}

// Withhold is the ruling on an answer that could not be judged.
func (r Review) Withhold(cause error) *Ruling {
	return &Ruling{Decision: refusal(Arguments{}, "the result could not be judged: "+cause.Error()).Decision, Policy: r.PolicyDigest}
}
