package commands

import (
	"context"

	"github.com/google/uuid"

	"github.com/writ-kernel/writ/commands/internal/journal"
	"github.com/writ-kernel/writ/domain"
)

// Labels reads every declared label of a principal's session, for that principal,
// an operator or an auditor. A session that was never used has the initial values.
func (k *Kernel) Labels(ctx context.Context, reader domain.Principal, principal, session string) (domain.Labels, error) {
	current, err := k.configured()
	if err != nil {
		return nil, err
	}
	if principal != reader.Name && !reader.SeesAll() {
		return nil, domain.Errorf(domain.ErrNotFound, "no such session")
	}
	written, err := k.writtenLabels(ctx, domain.SessionOf(current.Namespace, principal, session))
	return current.Policy.LabelsOf(written), err
}

// ResetLabels returns labels of a principal's session to their initial values, on the record.
func (k *Kernel) ResetLabels(ctx context.Context, principal, session string, reset domain.Reset) (labels domain.Labels, err error) {
	k.begin()
	defer k.end()
	current, err := k.configured()
	if err != nil {
		return nil, err
	}
	ref := domain.SessionOf(current.Namespace, principal, session)
	err = k.journal.Run(ctx, func(u *journal.Unit) error {
		stream, err := k.openSession(u, ref)
		if err != nil {
			return err
		}
		events, err := stream.State().Reset(ref, &current.Policy, reset)
		stream.Emit(events...)
		labels = current.Policy.LabelsOf(stream.State().Written())
		return err
	})
	return labels, err
}

func (k *Kernel) writtenLabels(ctx context.Context, ref domain.SessionRef) (written domain.Labels, err error) {
	err = k.journal.Run(ctx, func(u *journal.Unit) error {
		session, err := k.openSession(u, ref)
		if err == nil {
			written = session.State().Written()
		}
		return err
	})
	return written, err
}

func (k *Kernel) writeLabels(u *journal.Unit, s *setup, ref domain.SessionRef, by uuid.UUID, writes domain.Labels) error {
	if len(writes) == 0 {
		return nil
	}
	session, err := k.openSession(u, ref)
	if err == nil {
		session.Emit(session.State().Write(ref, &s.Policy, by, writes)...)
	}
	return err
}

// carryLabels gives a result's labels to the session that is about to see it,
// which after a reconnection or a reset may not have them.
func (k *Kernel) carryLabels(ctx context.Context, s *submission, answer Answer) error {
	attempt, call := answer.Transaction.Current(), s.claim.Call
	taints := s.setup.Policy.Taints(attempt)
	if len(taints) == 0 || attempt.ID() == s.claim.Attempt {
		return nil
	}
	ref := domain.SessionOf(s.setup.Namespace, call.Principal.Name, call.Session)
	return k.journal.Run(ctx, func(u *journal.Unit) error {
		return k.writeLabels(u, s.setup, ref, attempt.Claim.Transaction, taints)
	})
}
