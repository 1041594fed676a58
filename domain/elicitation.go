package domain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// maxElicitationBytes is what a client's dialog can be trusted to show whole.
	maxElicitationBytes = 8 << 10
	maxPreviewBytes     = 1024
)

// Elicited is the form that an attended caller is shown for its ask, word for word.
type Elicited struct {
	Ask     AskID  `json:"ask"`
	Message string `json:"message"`
	// Schema has no fields: the answer is accept, decline or cancel.
	Schema json.RawMessage `json:"schema"`
	// Rule names the asking rules, with commas between them.
	Rule    string `json:"rule"`
	Phase   Phase  `json:"phase"`
	Preview string `json:"preview"`
}

func (*Elicited) kind() kind { return kind{"Elicited", 1} }

// Elicit stores the form of an ask, unless it has one. It decides nothing for an
// ask that its caller may not answer, or that is too long to show.
type Elicit struct {
	Ask AskID
	By  Principal
}

func (c Elicit) decide(t Transaction, _ time.Time) ([]Event, error) {
	attempt := t.latest
	if c.By.Name != attempt.Claim.Principal.Name {
		return nil, Errorf(ErrNotFound, "no such transaction")
	}
	ask := attempt.Ask
	if attempt.Status != StatusPendingApproval || ask.Ask != c.Ask || ask.Form != nil || !c.By.Attended || !ask.Plain() ||
		len(attempt.Arguments()) > maxElicitationBytes {
		return nil, nil
	}
	form := attempt.form()
	if len(form.Message) > maxElicitationBytes {
		return nil, nil
	}
	return []Event{form}, nil
}

func (a Attempt) form() *Elicited {
	ruling, phase := a.Ask.Ruling, a.Claim.Phase.Named()
	subject, heading, content := "the call to "+a.Tool.Name, "Arguments", string(a.Arguments())
	preview := content
	if phase.JudgesContent() {
		content = strings.TrimSuffix(strings.TrimPrefix(content, `{"content":`), "}")
		subject, heading, preview = "this "+string(phase), "Content", content
		_ = json.Unmarshal([]byte(content), &preview) // Content that is no string stays JSON.
	}
	lines := []string{fmt.Sprintf("Allow %s?", subject), "Why it asks: " + ruling.Reason, heading + ": " + content}
	for _, name := range slices.Sorted(maps.Keys(ruling.Sets)) {
		lines = append(lines, fmt.Sprintf("Accepting sets the label %s to %q.", name, ruling.Sets[name]))
	}
	for i, line := range lines {
		lines[i] = Visible(line)
	}
	return &Elicited{
		Ask: a.Ask.Ask, Message: strings.Join(lines, "\n"), Schema: json.RawMessage(`{"type":"object","properties":{}}`),
		Rule: cmp.Or(strings.Join(ruling.Rules, ","), "default"), Phase: phase, Preview: Clip(Visible(preview), maxPreviewBytes),
	}
}
