package domain_test

import (
	"testing"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/domain"
)

func TestAnAccountSettlesAHoldOnceFromItsAttempt(t *testing.T) {
	five := domain.AmountOf(5)
	hold := domain.Hold{ID: id(7), Transaction: transaction, Attempt: first}
	charge := domain.Charge{Account: domain.AccountRef{Budget: "refunds", Limit: five}, Amount: five}
	charged := func(hold uuid.UUID) events {
		return and(undecided, edit(sealed(allowRule), func(e *domain.Sealed) { e.Hold, e.Charges = hold, []domain.Charge{charge} }), started(owner))
	}
	inDoubt := and(charged(hold.ID), abandoned(unknown))
	for name, s := range map[string]struct {
		given events
		// then is what settling after each given event has decided, and spent where that leaves the account.
		then            string
		reserved, spent int64
	}{
		"not yet sealed":          {undecided, "", 5, 0},
		"fenced":                  {and(undecided, &domain.Fenced{Holds: []uuid.UUID{hold.ID}}), "Released ", 0, 0},
		"refused after all":       {denied, "Released ", 0, 0},
		"sealed with another":     {charged(id(8)), "Released ", 0, 0},
		"running":                 {charged(hold.ID), "", 5, 0},
		"executed":                {and(charged(hold.ID), outcome(first, executed)), "Confirmed ", 0, 5},
		"blocked":                 {and(charged(hold.ID), outcome(first, blocked)), "Released ", 0, 0},
		"unknown":                 {inDoubt, "Confirmed ", 0, 5},
		"reconciled as executed":  {and(inDoubt, reconciled(executed)), "Confirmed Confirmed ", 0, 5},
		"reconciled as blocked":   {and(inDoubt, reconciled(blocked)), "Confirmed Released ", 0, 0},
		"blocked, and had it run": {and(inDoubt, reconciled(blocked), lateEffect), "Confirmed Released Recharged ", 0, 5},
	} {
		account, decided := domain.Account{}.Evolve(domain.Entry{Event: domain.Account{}.Reserve(hold, charge)[0]}), ""
		for i := range 2 * len(s.given) {
			for _, event := range account.Settle(charge.Account.Stream(), fold(s.given[:i/2+1]).Latest()) {
				entry := domain.Entry{Event: event}
				account, decided = account.Evolve(entry), decided+entry.Type()+" "
			}
		}
		got := account.Balance()
		if decided != s.then || got.Reserved.Compare(domain.AmountOf(s.reserved)) != 0 || got.Spent.Compare(domain.AmountOf(s.spent)) != 0 {
			t.Errorf("%s: decided %q, which leaves %s reserved and %s spent", name, decided, got.Reserved, got.Spent)
		}
	}
}

// Renaming one of these streams would make a log forget a label, a budget's spending or a grant.
func TestTheNamesOfRememberingStreamsNeverChange(t *testing.T) {
	_, permits := (&domain.Permit{Namespace: "default", Target: "a"}).Streams()
	_, grants := (&domain.Grant{Namespace: "default", Tool: "pay"}).Streams()
	from, until := (&domain.Budget{Window: day}).WindowAt(epoch.Add(day / 2))
	account := domain.AccountRef{Namespace: "default", Budget: "refunds", Per: domain.PerPrincipal, Principal: "bot", Scope: "bot", From: from, Until: until}
	for got, want := range map[string]string{
		domain.SessionOf("default", "bot", "").Stream(): "session-a577dee5beb4db139b3c3da5cb4ab6d7002cdf94",
		account.Stream(): "budget-dcdf7d13064821cdce05ddcc410cf07f9bc0fbc0",
		permits:          "permits-c47174191d8072f21bf2c85168802a0667af39d6",
		grants:           "grants-89e36f30b618970b510e28576b375902a1f75659",
	} {
		if got != want {
			t.Errorf("%s is now %s", want, got)
		}
	}
}
