package domain_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/writ-kernel/writ/domain"
)

// streamText writes events as they are stored, one a line.
func streamText(history events) (text []byte) {
	for _, event := range history {
		text = append(append(text, must(domain.Entry{Event: event, At: epoch, Prev: "sha256:prev"}.Encode())...), '\n')
	}
	return text
}

// decodeStably gives the entries that decode, and checks that each is stored and read back without a change.
func decodeStably(t *testing.T, text []byte) (entries []domain.Entry) {
	for line := range bytes.Lines(text) {
		var named struct{ Type string }
		_ = json.Unmarshal(line, &named)
		entry, err := domain.DecodeEntry(named.Type, line)
		if err != nil {
			continue
		}
		stored, err := entry.Encode()
		if err != nil || entry.Type() != named.Type {
			t.Fatalf("%s was read as a %s that gives %v", line, entry.Type(), err)
		}
		again, err := domain.DecodeEntry(named.Type, stored)
		if err != nil || !bytes.Equal(must(again.Encode()), stored) {
			t.Fatalf("%s does not survive the log as %s: %v", line, stored, err)
		}
		entries = append(entries, entry)
	}
	return entries
}

func foldInto[State interface{ Evolve(domain.Entry) State }](entries []domain.Entry) (state State) {
	for _, entry := range entries {
		state = state.Evolve(entry)
	}
	return state
}

func seedStreams(f *testing.F) {
	hold := domain.Hold{ID: id(7), Transaction: transaction, Attempt: first}
	posting := domain.Posting{Hold: hold, Amount: must(domain.ParseAmount("0.10"))}
	grant := domain.Authority{Grant: &domain.Grant{ID: id(8)}}
	for _, history := range []events{
		succeeded, denied, agreed, confirmed, and(retried, lateEffect), and(pending, declined(ann, domain.ActionDecline)), and(pending, expired()),
		{&domain.Reserved{Posting: posting}, &domain.Confirmed{Posting: posting, Doubtful: true}, &domain.Released{Posting: posting}},
		{&domain.LabelsHeld{Hold: hold, Next: domain.Labels{"integrity": "tainted"}}, &domain.LabelsDropped{Hold: hold.ID}},
		{&domain.Issued{Authority: grant}, &domain.Listed{Authority: grant}, &domain.Unlisted{ID: id(8)}, &domain.Revoked{}},
	} {
		f.Add(streamText(history))
	}
	// Every event, with all of its fields missing, after an ask.
	for _, name := range slices.Sorted(maps.Keys(domain.EventTypes)) {
		f.Add(append(streamText(pending), `{"type":"`+name+`","v":1,"data":{}}`...))
	}
}

func FuzzDecodeEntry(f *testing.F) {
	seedStreams(f)
	f.Fuzz(func(t *testing.T, text []byte) { decodeStably(t, text) })
}

// FuzzFold wants no aggregate to panic on events that decode, in whatever order.
func FuzzFold(f *testing.F) {
	seedStreams(f)
	f.Fuzz(func(t *testing.T, text []byte) {
		entries := decodeStably(t, text)
		foldInto[domain.Transaction](entries).VisibleTo(agent)
		foldInto[domain.Account](entries)
		foldInto[domain.Session](entries).Written()
		foldInto[domain.Standing](entries)
		foldInto[domain.Register](entries)
		foldInto[domain.Join](entries)
		foldInto[domain.Keys](entries)
		foldInto[domain.Signing](entries)
	})
}
