package commands_test

import (
	"fmt"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func withApprovers(setup *commands.Setup) {
	setup.Roles = map[string][]domain.Role{"ann": approver.Roles, "bob": approver.Roles, agent.Name: {domain.RoleAgent, domain.RoleApprover}}
}

func on(target string, amount int) option {
	return sending(fmt.Sprintf(`{"amount":%d,"task_id":%q}`, amount, target))
}

func underGrant(id uuid.UUID) option  { return func(r *commands.Request) { r.Grant = id.String() } }
func underPermit(id uuid.UUID) option { return func(r *commands.Request) { r.Permit = id.String() } }

func (r *rig) permit(permit domain.Permit) uuid.UUID {
	return must(r.IssuePermit(r.t.Context(), operator, permit)).Issued.ID()
}

// grant fills in pay and one approver.
func (r *rig) grant(grant domain.Grant) uuid.UUID {
	if grant.Tool == "" {
		grant.Tool = "pay"
	}
	if grant.Lineage == nil {
		grant.Lineage = []domain.Approver{{Name: "ann"}}
	}
	return must(r.IssueGrant(r.t.Context(), operator, grant)).Issued.ID()
}

func TestAToolThatRequiresAPermitRunsOnlyOnItsTarget(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.execute(pay("", 0, on("a", small))).is(blocked).because(domain.ClassApprovalRequired)
		id := r.permit(domain.Permit{Target: "a", Principal: agent.Name})
		abroad := r.permit(domain.Permit{Target: "b", Namespace: "other"})
		r.permit(domain.Permit{Target: "brief", ExpiresAt: time.Now().Add(time.Second)})
		wantEqual(t, "permit", r.receipt(r.execute(pay("", 0, on("a", small))).is(executed))["permit"], any(id.String()))
		r.execute(pay("", 0, on("a", small), underPermit(id))).is(executed)
		r.execute(pay("", 0, on("a", large))).is(pending)
		r.execute(pay("", 0, on("a/b", small), underPermit(id))).because(domain.ClassDenied)
		r.execute(pay("", 0, on("b", small), underPermit(abroad))).because(domain.ClassDenied)
		r.execute(pay("", 0, on("a", small), underPermit(id), by(stranger))).because(domain.ClassDenied)
		r.execute(pay("", small, underPermit(id))).because(domain.ClassDenied)
		r.execute(pay("", small, calling("look"))).is(executed)
		must(r.twin().RevokePermit(t.Context(), operator, id, ""))
		pass(time.Second)
		r.execute(pay("", 0, on("a", small))).because(domain.ClassApprovalRequired)
		r.execute(pay("", 0, on("brief", small))).because(domain.ClassApprovalRequired)
	}, withTerms(domain.Terms{NeedsPermit: true}), func(setup *commands.Setup) { setup.Catalog.(catalog)["look"].Terms.NeedsPermit = true })
}

func TestEveryPartOfAGrantMustMatch(t *testing.T) {
	for part, grant := range map[string]domain.Grant{
		"tool":      {Tool: "look"},
		"effect":    {Effect: domain.EffectAdmin},
		"namespace": {Namespace: "other"},
		"principal": {Principal: stranger.Name},
		"target":    {Target: "b"},
		"stage":     {Stage: "prod"},
		"expiry":    {ExpiresAt: time.Date(2000, 1, 1, 0, 0, 1, 0, time.UTC)},
		"policy":    {Policy: "sha256:00"},
		"permit":    {Decision: "d-1"},
		"roles":     {Lineage: []domain.Approver{{Name: "nobody", Roles: approver.Roles}}},
		"itself":    {Lineage: []domain.Approver{{Name: agent.Name}}},
	} {
		t.Run(part, func(t *testing.T) {
			simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
				id := r.grant(grant)
				pass(time.Second)
				r.execute(pay("named", 0, on("a", large), underGrant(id))).is(blocked).because(domain.ClassDenied)
				r.execute(pay("ignored", 0, on("a", large))).is(pending)
			}, withApprovers)
		})
	}
}

func TestAGrantAnswersAnAskAndNeverADenial(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		r.grant(domain.Grant{})
		r.execute(pay("too thin", large)).is(pending)
		id := r.grant(domain.Grant{Lineage: []domain.Approver{{Name: "ann"}, {Name: "bob"}}, Target: "a", Policy: "handbook, part 4"})
		r.execute(pay("denied", 0, on("a", huge), underGrant(id))).because(domain.ClassDenied)
		r.wantLabel("", "integrity", "trusted")
		receipt := r.receipt(r.execute(pay("k", 0, on("a", large))).is(executed))
		wantEqual(t, "receipt", fmt.Sprint(receipt["grant"], receipt["approval"]), id.String()+"map[approvers:[ann bob] state:granted]")
		r.wantLabel("", "integrity", "tainted")
		for range 2 {
			wantEqual(t, "revoked by", must(r.RevokeGrant(t.Context(), operator, id, "")).Revoked.By, operator.Name)
		}
		r.execute(pay("revoked", 0, on("a", large))).is(pending)
	}, withApprovers, withLabels, withRule(domain.Rule{Name: "pair", Then: domain.VerdictAsk, Quorum: 2, SetLabels: taint}))
}

func TestARequiredGrantBelongsToItsPermit(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		other := r.permit(domain.Permit{Target: "a", Decision: "d-0"})
		r.execute(pay("", 0, on("a", small))).because(domain.ClassApprovalRequired)
		id := r.grant(domain.Grant{Decision: "d-1"})
		r.execute(pay("", 0, on("a", small))).because(domain.ClassApprovalRequired)
		own := r.permit(domain.Permit{Target: "a", Decision: "d-1"})
		wantEqual(t, "permit", r.execute(pay("", 0, on("a", small))).is(executed).attempt().Ruling.Permit, own)
		r.execute(pay("", 0, on("a", small), underPermit(other), underGrant(id))).because(domain.ClassDenied)
	}, withApprovers, withTerms(domain.Terms{NeedsPermit: true, NeedsGrant: true}))
}

func TestOnlyAnOperatorIssuesAndOnlyWhatMakesSense(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
		ann := []domain.Approver{{Name: "ann"}}
		for _, bad := range []domain.Grant{
			{Tool: "pay"}, {Lineage: ann}, {Tool: "gone", Lineage: ann}, {Tool: "pay", Lineage: append(ann, ann...)},
			{Tool: "pay", Lineage: ann, Uses: -1}, {Tool: "pay", Lineage: ann, ExpiresAt: time.Now()}, {Tool: "pay", Lineage: ann, Effect: "magic"},
		} {
			_, err := r.IssueGrant(t.Context(), operator, bad)
			wantError(t, err, domain.ErrInvalid)
		}
		_, err := r.IssueGrant(t.Context(), approver, domain.Grant{Tool: "pay", Lineage: ann})
		wantError(t, err, domain.ErrForbidden)
		_, err = r.IssuePermit(t.Context(), agent, domain.Permit{Target: "a"})
		wantError(t, err, domain.ErrForbidden)
		_, err = r.RevokeGrant(t.Context(), approver, r.grant(domain.Grant{}), "")
		wantError(t, err, domain.ErrForbidden)
		_, err = r.RevokePermit(t.Context(), operator, r.grant(domain.Grant{}), "")
		wantError(t, err, domain.ErrNotFound)
	})
}

func TestAGrantsUsesHoldAcrossProcesses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, &slowStore{Store: newStore(t), delay: time.Millisecond}, withApprovers)
		kernels := []*rig{r, r.twin(withApprovers)}
		r.grant(domain.Grant{Uses: 3})
		r.grant(domain.Grant{Uses: 4})
		r.execute(pay("needs none", small)).is(executed)
		r.tool.will(answer(commands.Outcome{Status: blocked}))
		r.execute(pay("gives its use back", large)).is(blocked)
		r.tool.will(nil)
		var callers sync.WaitGroup
		for i := range 30 {
			callers.Go(func() { kernels[i%2].execute(pay(strconv.Itoa(i), large)) })
		}
		callers.Wait()
		r.execute(pay("last", large)).is(pending)
		r.wantEffects(2 + 7)
	})
}

func TestARegisterForgetsWhatIsUsedUpOrExpired(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		for i := range 1100 {
			r.grant(domain.Grant{Uses: 1})
			r.grant(domain.Grant{Target: "elsewhere", ExpiresAt: time.Now().Add(time.Second)})
			r.execute(pay(strconv.Itoa(i), large)).is(executed)
			pass(time.Second)
		}
	}, withApprovers)
}

func TestAcceptingAlsoForASessionOrAnHour(t *testing.T) {
	otherRule := withRule(domain.Rule{Name: "at-night", Then: domain.VerdictAsk, When: func(f *domain.Facts) (bool, error) { return f.Key == "night", nil }})
	for _, also := range []domain.Extension{domain.ExtendSession, domain.ExtendHour} {
		simulate(t, func(t *testing.T, r *rig, _ faultyStore) {
			answer := lowering(`{"amount":800}`)
			answer.Also = also
			r.accept(r.execute(pay("k", 0, on("a", 900), in("s"))), answer).is(approved)
			r.execute(pay("", 0, on("a", 800), in("s"))).is(executed)
			r.execute(pay("", 0, on("a", 801), in("s"))).is(pending)
			r.execute(pay("", 0, on("b", 800), in("s"))).is(pending)
			r.execute(pay("", 800, in("s"))).is(pending)
			r.execute(pay("night", 0, on("a", 800), in("s"))).is(pending)
			r.execute(pay("", 0, on("a", 800), in("s"), by(stranger))).is(pending)
			wantEqual(t, "another session", r.execute(pay("", 0, on("a", 800), in("t"))).attempt().Status == executed, also == domain.ExtendHour)
			pass(time.Hour)
			wantEqual(t, "an hour on", r.execute(pay("", 0, on("a", 800), in("s"))).attempt().Status == executed, also == domain.ExtendSession)
		}, shrinkable, otherRule)
	}
}

func TestOneOfTwoApproversCannotExtendAnApproval(t *testing.T) {
	for second, want := range map[domain.Extension]domain.Status{"": pending, domain.ExtendHour: executed} {
		simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
			asked := r.execute(pay("k", small))
			r.accept(asked, domain.Answer{Also: domain.ExtendSession}).is(pending)
			r.execute(pay("early", small)).is(pending)
			r.accept(asked, domain.Answer{By: domain.Principal{Name: "bob", Roles: approver.Roles}, Also: second}).is(approved)
			r.execute(pay("next", small)).is(want)
			r.execute(pay("elsewhere", small, in("s"))).is(pending)
		}, withRule(domain.Rule{Name: "pair", Then: domain.VerdictAsk, Quorum: 2}))
	}
}

func TestDecliningAnApprovedAskRevokesItsGrant(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		asked := r.execute(pay("k", large))
		r.accept(asked, domain.Answer{Also: domain.ExtendHour}).is(approved)
		r.answer(asked, domain.ActionDecline).is(blocked)
		r.execute(pay("k", large, retrying)).is(pending)
	}, redeemed)
}

func TestAnExtensionCoversNoAmountThatWasNeverApproved(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		r.accept(r.execute(pay("k", large)), domain.Answer{Also: domain.ExtendHour})
		r.execute(pay("same", large)).is(executed)
		r.execute(pay("tipped", 0, sending(`{"amount":500,"tip":1000000}`))).is(pending)
	}, withTerms(domain.Terms{MayShrink: []string{"amount", "tip"}}))
}
