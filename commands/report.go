package commands

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/eventstore"
)

const (
	firstReportPause = 100 * time.Millisecond
	maxReportPause   = 10 * time.Second
)

// report records the outcome. While the store fails the caller is told "unknown",
// and the owner keeps trying, since only it knows what happened.
func (a *actuation) report(outcome Outcome) {
	k := a.kernel
	result, kept := domain.NewOutput(outcome.Output, outcome.Artifacts)
	report := &domain.Report{Owner: a.id, Status: outcome.Status, Output: kept}
	if outcome.Failure != nil {
		report.Failure = domain.Fail(outcome.Failure.Class, outcome.Failure.Message)
	}
	state, err := a.record(report, result)
	if errors.Is(err, eventstore.ErrTooLarge) {
		// The log keeps digest and size, as for any result that is too large to replay.
		report.Output.Result = nil
		state, err = a.record(report, result)
	}
	if err == nil {
		answer := answerOf(state)
		if attempt := state.Current(); attempt.OwnedBy(a.id) && attempt.Output().Omitted() {
			answer.Result = result
		}
		a.answers <- answer
		return
	}
	a.answers <- a.unrecorded()
	for pause := firstReportPause; err != nil; pause = min(2*pause, maxReportPause) {
		k.log.Error("could not record an outcome", "transaction", a.started.ID(), "status", outcome.Status, "error", err)
		select {
		case <-k.draining:
		case <-time.After(pause):
		}
		if _, err = a.record(report, result); err != nil && k.stopping() {
			k.unstored.Add(1)
			return
		}
	}
}

// record writes the result's labels, then the outcome, then the settlements.
func (a *actuation) record(report *domain.Report, result json.RawMessage) (domain.Transaction, error) {
	ctx, attempt := context.Background(), a.started.Current()
	// Only these two classes of failure can have the tool's own words.
	var complaint string
	if failure := report.Failure; failure != nil && (failure.Class == domain.ClassExecution || failure.Class == domain.ClassRejected) {
		complaint = failure.Message
	}
	answered := len(result)+len(complaint) > 0 || report.Status == domain.StatusExecuted || report.Status == domain.StatusFailed
	if report.Review == nil && answered && !attempt.Claim.Phase.JudgesContent() && a.setup.Policy.Reviews(attempt.Tool.Name) {
		var err error
		if report.Review, err = a.review(ctx, result, complaint); err != nil {
			return domain.Transaction{}, err
		}
	}
	return a.kernel.update(ctx, a.started.ID(), func(t transaction) error {
		events, err := t.State().Decide(*report, t.unit.Now())
		if err != nil || len(events) == 0 {
			return err
		}
		if report.Review != nil {
			if err := a.kernel.writeLabels(t.unit, a.setup, attempt.Session(), attempt.Claim.Transaction, report.Review.Sets); err != nil {
				return err
			}
		}
		// A charge that was given back has no hold by which a sweep could find it, so it goes first.
		if heard, _ := t.State().Evolve(domain.Entry{Event: events[0]}).Attempt(attempt.ID()); heard.Overran() {
			if err := settle(t.unit, heard, accountsOf(heard)); err != nil {
				return err
			}
		}
		t.emit(events)
		return nil
	})
}

// review judges the result outside any stream's turn, since it may be large. It is
// done once, or a repeated report would read the labels that it wrote itself.
func (a *actuation) review(ctx context.Context, result json.RawMessage, complaint string) (*domain.Ruling, error) {
	attempt, policy := a.started.Current(), &a.setup.Policy
	review := domain.Review{Policy: policy, PolicyDigest: a.setup.policyDigest, Result: result, Complaint: complaint}
	if names := policy.InputsFor(domain.PhaseToolResult, attempt.Tool.Name); len(names) > 0 {
		facts, err := review.Facts(attempt, a.kernel.now())
		if err != nil {
			return review.Withhold(err), nil
		}
		facts.Labels = nil
		review.Inputs = a.setup.fetch(ctx, names, facts, attempt.Trace())
	}
	if len(policy.Labels) > 0 {
		var err error
		if review.Written, err = a.kernel.writtenLabels(ctx, attempt.Session()); err != nil {
			return nil, err
		}
	}
	return review.Rule(attempt, a.kernel.now()), nil
}
