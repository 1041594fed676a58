package commands

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands/internal/journal"
	"github.com/writ-kernel/writ/domain"
)

// RevokePermit takes a permit out of force, for an operator. Calls that are already sealed go on.
func (k *Kernel) RevokePermit(ctx context.Context, by domain.Principal, id uuid.UUID, note string) (domain.Standing, error) {
	return k.revoke(ctx, by, "permit", domain.PermitStream(id), note)
}

// RevokeGrant takes a grant out of force, for an operator. Calls that are already sealed go on.
func (k *Kernel) RevokeGrant(ctx context.Context, by domain.Principal, id uuid.UUID, note string) (domain.Standing, error) {
	return k.revoke(ctx, by, "grant", domain.GrantStream(id), note)
}

func (k *Kernel) revoke(ctx context.Context, by domain.Principal, kind, stream, note string) (standing domain.Standing, err error) {
	if err := by.Require(domain.RoleOperator); err != nil {
		return standing, err
	}
	k.begin()
	defer k.end()
	err = k.journal.Run(ctx, func(u *journal.Unit) (err error) {
		standing, err = delist(u, by, stream, note)
		return err
	})
	if errors.Is(err, domain.ErrNotFound) {
		err = domain.Errorf(domain.ErrNotFound, "no such %s", kind)
	}
	return standing, err
}

// delist unlists before it records, so nothing is in force that the record calls revoked.
func delist(u *journal.Unit, by domain.Principal, stream, note string) (domain.Standing, error) {
	record, err := journal.Open[domain.Standing](u, stream, 0)
	if err != nil {
		return domain.Standing{}, err
	}
	issued := record.State().Issued
	if issued == nil {
		return domain.Standing{}, domain.ErrNotFound
	}
	revoked, err := record.State().Revoke(by, note)
	if err != nil {
		return domain.Standing{}, err
	}
	_, listing := issued.Streams()
	register, err := openRegister(u, listing)
	if err != nil {
		return domain.Standing{}, err
	}
	register.Emit(register.State().Unlist(issued.ID())...)
	record.Emit(revoked...)
	return record.State(), nil
}
