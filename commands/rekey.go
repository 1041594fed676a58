package commands

import (
	"context"
	"fmt"

	"github.com/writ-kernel/writ/commands/internal/journal"
	"github.com/writ-kernel/writ/domain"
)

// declareKeys records key expressions, or with none only reads what the log has.
func (k *Kernel) declareKeys(ctx context.Context, s *setup, keys map[string]string, acceptRekey bool) error {
	var logged domain.Keys
	err := k.journal.Run(ctx, func(u *journal.Unit) error {
		stream, err := journal.Open[domain.Keys](u, domain.KeysStream(s.Namespace), 1)
		if err != nil {
			return err
		}
		declared, err := stream.State().Declare(s.Namespace, keys, acceptRekey)
		stream.Emit(declared...)
		logged = stream.State()
		return err
	})
	if err == nil {
		s.logged.Store(&logged)
	}
	return err
}

// checkKey stops a call whose key this process would work out differently from
// the log: the tool has no entry in the setup, or another process has rekeyed it.
func (k *Kernel) checkKey(ctx context.Context, s *setup, call *domain.Call) error {
	mine, declared := s.Keys[call.Tool]
	logged, known := s.logged.Load().Of(call.Tool)
	if logged == mine && (known || call.Key == "") {
		return nil
	}
	if err := k.declareKeys(ctx, s, map[string]string{call.Tool: mine}, s.AcceptRekey && !declared); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return nil
}
