package mcpdoor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

// askPoll is how often a held call looks for a change of ask, which does not end Kernel.Wait.
const askPoll = 100 * time.Millisecond

// attendance is one call of a client that can put asks to its person.
type attendance struct {
	*door
	visit *visit
	call  domain.Call
	until time.Time
	// inRounds is set where a form ends the request, rather than being a request of its own.
	inRounds bool

	// given is the answer that came with the request, until it is recorded.
	given *domain.Answer
	// considered is the latest ask that was looked at, and form its form, if the client gets one.
	considered domain.AskID
	form       *domain.Elicited
}

// run takes the call as far as it goes within the hold. Once there is a transaction it
// follows that by its id: a resubmission could open a new attempt after a refusal.
func (a *attendance) run(state domain.AskID) (answer commands.Answer, err error) {
	if state == "" {
		answer, err = a.submit()
	} else if answer, err = a.resume(state); err == nil {
		answer, err = a.hold(answer)
	}
	for redeemed := domain.AskID(""); err == nil; {
		attempt := answer.Transaction.Current()
		a.forms.withdrawStale(a.visit, attempt)
		if !attempt.Redeemable() || attempt.Status != domain.StatusApproved || attempt.Ask.Ask == redeemed ||
			!slices.Contains(attempt.Ask.Approvers(), a.call.Principal.Name) {
			break
		}
		redeemed, a.call.Retry = attempt.Ask.Ask, false
		answer, err = a.submit()
	}
	return answer, err
}

func (a *attendance) submit() (commands.Answer, error) {
	answer, err := a.kernel.Execute(a.visit.ctx, commands.Request{Call: a.call, HoldDelivery: true})
	if err != nil || answer.Transaction.Status().Settled() {
		return answer, err
	}
	return a.hold(answer)
}

// hold waits for a transaction as Kernel.Execute would.
func (a *attendance) hold(from commands.Answer) (commands.Answer, error) {
	before, id := from.Transaction.Current(), from.Transaction.ID()
	answer, err := a.wait(id)
	if a.visit.cancelled() && before.Start == nil {
		answer, err = a.kernel.Cancel(context.WithoutCancel(a.visit.ctx), a.call.Principal, id)
		if errors.Is(err, domain.ErrWrongState) {
			err = commands.ErrCancelled
		}
	}
	if err != nil {
		return commands.Answer{}, err
	}
	after := answer.Transaction.Current()
	answer.Replayed = from.Replayed && (before.Start != nil || after.Start == nil)
	if after.Claim.Session != a.call.Session && (after.Outcome != nil || after.Evidence != nil) {
		// Only a resubmission gives a result's labels to another session that is about to see it.
		a.call.Retry = false
		_, err = a.kernel.Execute(a.visit.ctx, commands.Request{Call: a.call, HoldDelivery: true})
	}
	return answer, err
}

// wait records the given answer only once it is waiting, so that this request runs
// the approved call and gets the tool's whole result.
func (a *attendance) wait(id uuid.UUID) (commands.Answer, error) {
	ctx, stop := context.WithCancel(a.visit.ctx)
	defer stop()
	watched := make(chan error, 1)
	go func() {
		defer stop()
		watched <- a.watch(id, ctx.Done())
	}()
	answer, err := a.kernel.Wait(ctx, a.call.Principal, id, time.Until(a.until))
	stop()
	switch failure := <-watched; {
	case err == nil && answer.Transaction.Status() != domain.StatusPendingApproval:
		return answer, nil
	case a.visit.ctx.Err() != nil:
		return commands.Answer{}, context.Cause(a.visit.ctx)
	case failure != nil:
		return commands.Answer{}, failure
	case err != nil && !errors.Is(err, context.Canceled):
		return commands.Answer{}, err
	}
	// The watch may have done more since. A form that ends the request is stale if its ask has moved on.
	answer, err = a.kernel.Transaction(a.visit.ctx, a.call.Principal, id)
	if err == nil && a.inRounds && a.form != nil && !pending(answer.Transaction.Current(), a.form.Ask) {
		a.form = nil
		return a.wait(id)
	}
	return answer, err
}

// watch keeps the client's form in step with the transaction, until done or until a form must end the request.
func (a *attendance) watch(id uuid.UUID, done <-chan struct{}) error {
	if given := a.given; given != nil {
		a.given = nil
		if err := a.recordAnswer(a.visit.ctx, *given); err != nil {
			return err
		}
	}
	for {
		if err := a.look(id); err != nil || (a.inRounds && a.form != nil) {
			return err
		}
		select {
		case <-done:
			return nil
		case <-time.After(askPoll):
		}
	}
}

func (a *attendance) look(id uuid.UUID) error {
	answer, err := a.kernel.Transaction(a.visit.ctx, a.call.Principal, id)
	if err != nil {
		return err
	}
	attempt := answer.Transaction.Current()
	a.forms.withdrawStale(a.visit, attempt)
	if attempt.Status != domain.StatusPendingApproval || attempt.Ask.Ask == a.considered {
		return nil
	}
	a.considered = attempt.Ask.Ask
	form, ok, err := a.kernel.Elicit(a.visit.ctx, a.call.Principal, a.considered)
	if ok && (a.inRounds || a.forms.show(a.visit, attempt, form)) {
		a.form = form
	}
	return err
}
