package httpapi

import (
	"github.com/writ-kernel/writ/domain"
	"github.com/writ-kernel/writ/projections"
)

// Permit is standing authority to act on one target.
type Permit struct {
	Standing
	Target string `json:"target"`
	Bounds
}

// PermitList is one page of permits.
type PermitList struct {
	Permits []Permit `json:"permits"`
	Next    *string  `json:"next" doc:"The cursor of the next page, or null."`
}

// PermitRequest issues a permit.
type PermitRequest struct {
	Target  string  `json:"target" doc:"Exactly what the calls act on."`
	Expires *string `json:"expires,omitempty" doc:"How long it lasts, in place of expires_at." example:"24h"`
	Bounds
}

func permitOf(authority projections.Authority) Permit {
	p := authority.Issued.Permit
	return Permit{standingOf(authority), p.Target, Bounds{p.Namespace, p.Principal, p.ExpiresAt, p.Decision, p.ApprovalRecord, p.Note}}
}

func (a *api) issuePermit(x *exchange, body *PermitRequest) (Permit, error) {
	expiry, err := body.expiry(body.Expires)
	if err != nil {
		return Permit{}, err
	}
	standing, err := a.Kernel.IssuePermit(x.Context(), x.by, domain.Permit{
		Namespace: body.Namespace, Target: body.Target, Principal: body.Principal, ExpiresAt: expiry,
		Decision: body.Decision, ApprovalRecord: body.ApprovalRecord, Note: body.Note,
	})
	if err != nil {
		return Permit{}, err
	}
	return permitOf(projections.Authority{Standing: standing}), nil
}

func (a *api) listPermits(x *exchange, _ *none) (list PermitList, err error) {
	list.Permits, list.Next, err = listAuthorities(x, func(page projections.Page) ([]projections.Authority, error) {
		return a.Views.Permits(x.Context(), page)
	}, permitOf)
	return list, err
}

func (a *api) getPermit(x *exchange, _ *none) (Permit, error) {
	id, err := x.id()
	if err != nil {
		return Permit{}, err
	}
	authority, err := a.Views.Permit(x.Context(), x.by, id)
	if err != nil {
		return Permit{}, err
	}
	return permitOf(authority), nil
}

func (a *api) revokePermit(x *exchange, _ *none) (Permit, error) {
	id, err := x.id()
	if err == nil {
		_, err = a.Kernel.RevokePermit(x.Context(), x.by, id, x.URL.Query().Get("note"))
	}
	if err != nil {
		return Permit{}, err
	}
	return a.getPermit(x, nil)
}
