package domain

import "slices"

// Reserve sets aside a charge that the seal's decision found room for.
func (a Account) Reserve(hold Hold, charge Charge) []Event {
	after := Balance{a.sum.Balance.Reserved.Plus(charge.Amount), a.sum.Balance.Spent}
	return a.post(nil, &Reserved{charge.Account, Posting{hold, charge.Amount, after}})
}

// Settle implements Holder. It decides nothing the second time.
func (a Account) Settle(stream string, attempt Attempt) (events []Event) {
	if attempt.Overran() {
		events = a.recharge(stream, attempt)
	}
	for _, open := range a.sum.Open {
		if open.Attempt != attempt.ID() {
			continue
		}
		sealed := attempt.sealedWith(open.ID)
		switch status := attempt.Status; {
		case attempt.voids(open.ID), sealed && status == StatusBlocked:
			events = a.post(events, &Released{a.posting(open, Amount{})})
		case sealed && status.Settled():
			events = a.post(events, &Confirmed{Posting: a.posting(open, open.Amount)})
		case sealed && status == StatusUnknown && !open.Doubtful:
			events = a.post(events, &Confirmed{Posting: a.posting(open, open.Amount), Doubtful: true})
		}
	}
	return events
}

// recharge spends on an attempt whose hold may or may not have been given back yet.
func (a *Account) recharge(stream string, attempt Attempt) []Event {
	hold := attempt.Hold(attempt.Seal)
	charged := slices.IndexFunc(attempt.Seal.Charges, func(c Charge) bool { return c.Account.Stream() == stream })
	if charged < 0 || slices.Contains(a.sum.Recharged, hold.ID) {
		return nil
	}
	amount, standing := attempt.Seal.Charges[charged].Amount, OpenHold{Hold: hold}
	if i := slices.IndexFunc(a.sum.Open, func(open OpenHold) bool { return open.ID == hold.ID }); i >= 0 {
		standing = a.sum.Open[i]
	}
	posting := a.posting(standing, amount)
	posting.Amount = amount
	return a.post(nil, &Recharged{posting})
}

// posting takes a hold off the balance, and spends an amount in its place.
func (a Account) posting(open OpenHold, spend Amount) Posting {
	after := a.sum.Balance
	if open.Doubtful {
		after.Spent = after.Spent.Minus(open.Amount)
	} else {
		after.Reserved = after.Reserved.Minus(open.Amount)
	}
	after.Spent = after.Spent.Plus(spend)
	return Posting{open.Hold, open.Amount, after}
}

// post applies an event and adds it to the others, with a summary when one is due.
// Summaries grow rarer as they grow larger, so their cost for each event stays level.
func (a *Account) post(events []Event, event Event) []Event {
	*a = a.Evolve(Entry{Event: event})
	if a.unsummed < max(SummaryInterval, 2*len(a.sum.Open)) {
		return append(events, event)
	}
	summary := a.sum
	a.unsummed = 0
	return append(events, event, &summary)
}
