package domain

import (
	"maps"
	"slices"
)

// Labels are values by the name of their label. They do not change once shared.
type Labels map[string]string

// Label declares something that a session remembers.
type Label struct {
	// Values are all that rules may set, in order; none admits any.
	Values  []string
	Initial string
	// Monotonic ignores a write that would move backwards through Values.
	Monotonic bool
}

func (l Label) admits(from, to string) bool {
	return !l.Monotonic || slices.Index(l.Values, to) > slices.Index(l.Values, from)
}

// LabelsOf gives every declared label, as written or else at its initial value.
func (p *Policy) LabelsOf(written Labels) Labels {
	if len(p.Labels) == 0 {
		return nil
	}
	labels := make(Labels, len(p.Labels))
	for name, label := range p.Labels {
		value, set := written[name]
		if !set {
			value = label.Initial
		}
		labels[name] = value
	}
	return labels
}

// merge adds later writes to earlier ones. The later wins, unless it would move a monotonic label back.
func (p *Policy) merge(earlier, later Labels) Labels {
	if len(later) == 0 {
		return earlier
	}
	merged := make(Labels, len(earlier)+len(later))
	maps.Copy(merged, earlier)
	for name, value := range later {
		if was, set := merged[name]; !set || p.Labels[name].admits(was, value) {
			merged[name] = value
		}
	}
	return merged
}

// write gives a session's written labels after these writes, and whether they changed anything.
func (p *Policy) write(written, writes Labels) (Labels, bool) {
	current, changes := p.LabelsOf(written), Labels{}
	for name, value := range writes {
		if label, declared := p.Labels[name]; declared && value != current[name] && label.admits(current[name], value) {
			changes[name] = value
		}
	}
	return p.merge(written, changes), len(changes) > 0
}
