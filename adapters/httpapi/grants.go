package httpapi

import (
	"strconv"

	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/projections"
)

// Reach is the calls that a grant answers for. Every part that is present must match.
type Reach struct {
	Tool    string        `json:"tool"`
	Lineage []string      `json:"lineage" doc:"The principals who stand behind it. They must meet each asking rule's roles and quorum."`
	Effect  domain.Effect `json:"effect,omitempty" enum:"read_only,analysis,preview_write,write,admin" doc:"The tool's by default."`
	Target  string        `json:"target,omitempty"`
	Stage   string        `json:"stage,omitempty" doc:"The context.stage that calls must give."`
	Uses    *int          `json:"uses,omitempty" doc:"How many calls may act under it; absent for any number."`
	Policy  string        `json:"policy,omitempty" doc:"Cites the policy behind it. A digest must be that of the policy in force."`
}

// Grant answers asks ahead of time.
type Grant struct {
	Standing
	Reach
	Bounds
	Used   *int    `json:"used,omitempty" doc:"How many of its uses are spent, or set aside for calls in flight."`
	Origin *Origin `json:"origin,omitempty" doc:"Set where approvers issued it by accepting with also."`
}

// Origin is what binds a grant to the ask that it came from.
type Origin struct {
	Ask     domain.AskID      `json:"ask"`
	Rules   []string          `json:"rules" doc:"The asks that it answers; the policy's default is empty."`
	Session string            `json:"session,omitempty"`
	UpTo    map[string]string `json:"up_to,omitempty" doc:"The highest values that it covers."`
}

// GrantList is one page of grants.
type GrantList struct {
	Grants []Grant `json:"grants"`
	Next   *string `json:"next" doc:"The cursor of the next page, or null."`
}

// GrantRequest issues a grant.
type GrantRequest struct {
	Reach
	Expires *string `json:"expires,omitempty" doc:"How long it lasts, in place of expires_at." example:"24h"`
	Bounds
}

func grantOf(authority projections.Authority) Grant {
	g := authority.Issued.Grant
	grant := Grant{
		Standing: standingOf(authority),
		Reach:    Reach{Tool: g.Tool, Lineage: g.Approvers(), Effect: g.Effect, Target: g.Target, Stage: g.Stage, Policy: g.Policy},
		Bounds:   Bounds{g.Namespace, g.Principal, g.ExpiresAt, g.Decision, g.ApprovalRecord, g.Note},
	}
	if g.Uses > 0 {
		// Each use is a charge of exactly 1.
		used, _ := strconv.Atoi(authority.Uses.Spent.Plus(authority.Uses.Reserved).String())
		grant.Uses, grant.Used = &g.Uses, &used
	}
	if origin := g.Origin; origin != nil {
		grant.Origin = &Origin{origin.Ask, origin.Rules, origin.Session, map[string]string{}}
		for name, ceiling := range origin.Ceilings {
			grant.Origin.UpTo[name] = ceiling.String()
		}
	}
	return grant
}

func (body *GrantRequest) grant() (domain.Grant, error) {
	expiry, err := body.expiry(body.Expires)
	grant := domain.Grant{
		Namespace: body.Namespace, Tool: body.Tool, Effect: body.Effect, Principal: body.Principal, Target: body.Target, Stage: body.Stage,
		ExpiresAt: expiry, Policy: body.Policy, Decision: body.Decision, ApprovalRecord: body.ApprovalRecord, Note: body.Note,
	}
	for _, name := range body.Lineage {
		grant.Lineage = append(grant.Lineage, domain.Approver{Name: name})
	}
	if body.Uses != nil {
		// To the kernel 0 is any number, which is not what whoever sends it means.
		if grant.Uses = *body.Uses; grant.Uses < 1 {
			return grant, domain.Errorf(domain.ErrInvalid, "uses must be at least 1; leave it out for any number")
		}
	}
	return grant, err
}

func (a *api) issueGrant(x *exchange, body *GrantRequest) (Grant, error) {
	grant, err := body.grant()
	if err != nil {
		return Grant{}, err
	}
	standing, err := a.Kernel.IssueGrant(x.Context(), x.by, grant)
	if err != nil {
		return Grant{}, err
	}
	return grantOf(projections.Authority{Standing: standing}), nil
}

func (a *api) listGrants(x *exchange, _ *none) (list GrantList, err error) {
	list.Grants, list.Next, err = listAuthorities(x, func(page projections.Page) ([]projections.Authority, error) {
		return a.Views.Grants(x.Context(), page)
	}, grantOf)
	return list, err
}

func (a *api) getGrant(x *exchange, _ *none) (Grant, error) {
	id, err := x.id()
	if err != nil {
		return Grant{}, err
	}
	authority, err := a.Views.Grant(x.Context(), x.by, id)
	if err != nil {
		return Grant{}, err
	}
	return grantOf(authority), nil
}

func (a *api) revokeGrant(x *exchange, _ *none) (Grant, error) {
	id, err := x.id()
	if err == nil {
		_, err = a.Kernel.RevokeGrant(x.Context(), x.by, id, x.URL.Query().Get("note"))
	}
	if err != nil {
		return Grant{}, err
	}
	return a.getGrant(x, nil)
}
