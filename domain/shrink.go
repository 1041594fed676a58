package domain

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Amount reads an argument that is a number, or a string that holds one.
func (a Arguments) Amount(name string) (Amount, error) {
	amount, err := amountIn(a.fields[name])
	if err != nil {
		return Amount{}, fmt.Errorf("argument %s: %w", Clip(name, 80), err)
	}
	return amount, nil
}

// lowered brings each named argument down to its bound. A string stays a string.
func (a Arguments) lowered(bounds map[string]Amount) (Arguments, error) {
	changes := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(bounds)) {
		amount, err := a.Amount(name)
		if err != nil {
			return Arguments{}, err
		}
		if bound := bounds[name]; bound.Compare(amount) < 0 {
			if _, quoted := a.fields[name].(string); quoted {
				changes[name] = bound.String()
			} else {
				changes[name] = json.Number(bound.String())
			}
		}
	}
	return a.with(changes)
}

// with replaces some of the arguments.
func (a Arguments) with(changes map[string]any) (Arguments, error) {
	if len(changes) == 0 {
		return a, nil
	}
	fields := maps.Clone(a.fields)
	maps.Copy(fields, changes)
	data, err := marshal(fields)
	if err != nil {
		return Arguments{}, err
	}
	return ParseArguments(data)
}

// within says how the arguments go beyond approved ones. Only those that may
// shrink can differ, and they lie above zero and at most at the approved value.
func (a Arguments) within(approved Arguments, mayShrink []string) error {
	if a.digest == approved.digest {
		return nil
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(a.fields)), maps.Keys(approved.fields))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		value, given := a.fields[name]
		was, known := approved.fields[name]
		if given == known && bytes.Equal(appendCanonical(nil, value), appendCanonical(nil, was)) {
			continue
		}
		ceiling, err := approved.Amount(name)
		if err != nil || !slices.Contains(mayShrink, name) {
			return fmt.Errorf("argument %s may not change", Clip(name, 80))
		}
		amount, err := a.Amount(name)
		if err != nil {
			return err
		}
		if amount.Sign() <= 0 || amount.Compare(ceiling) > 0 {
			return fmt.Errorf("argument %s must be above 0 and at most %s", name, ceiling)
		}
	}
	return nil
}

// amounts reads those of the named arguments that are numbers.
func (a Arguments) amounts(names []string) map[string]Amount {
	var amounts map[string]Amount
	for _, name := range names {
		if amount, err := a.Amount(name); err == nil {
			if amounts == nil {
				amounts = map[string]Amount{}
			}
			amounts[name] = amount
		}
	}
	return amounts
}

// digestOf is the same for an argument that is absent and one that is null.
func (a Arguments) digestOf(name string) Digest {
	return DigestOf(appendCanonical(nil, a.fields[name]))
}
