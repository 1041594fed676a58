package esdb_test

import (
	"crypto/rand"
	"errors"
	"testing"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/google/uuid"

	"github.com/writ-kernel/writ/eventstore/esdb/internal/standin"
)

// The store leans on these answers. With WRIT_TEST_ESDB set, they are asked of the real server.
func TestTheServerJudgesARepeatedAppendByItsIDs(t *testing.T) {
	config, err := client.ParseConnectionString(standin.ServerURL(t))
	check(t, err)
	config.Logger = client.NoopLogging()
	raw, err := client.NewClient(config)
	check(t, err)
	defer raw.Close()

	stream, a, b, c := "writ.test_"+rand.Text(), uuid.New(), uuid.New(), uuid.New()
	for _, test := range []struct {
		name     string
		expected client.ExpectedRevision
		ids      []uuid.UUID
		accepted bool
	}{
		{"no events, no stream", client.NoStream{}, nil, true},
		{"the first append", client.NoStream{}, []uuid.UUID{a, b}, true},
		{"the same ids with other data", client.NoStream{}, []uuid.UUID{a, b}, true},
		{"the first of the ids", client.NoStream{}, []uuid.UUID{a}, true},
		{"one old id and one new", client.NoStream{}, []uuid.UUID{a, c}, false},
		{"the same ids and one more", client.NoStream{}, []uuid.UUID{a, b, c}, false},
		{"a new id", client.NoStream{}, []uuid.UUID{c}, false},
		{"no events, behind", client.Revision(0), nil, false},
		{"no events, ahead", client.Revision(2), nil, false},
		{"no events, at the revision of the first append", client.Revision(1), nil, true},
	} {
		var events []client.EventData
		for _, id := range test.ids {
			events = append(events, client.EventData{EventID: id, EventType: "Noted", Data: []byte(test.name)})
		}
		_, err := raw.AppendToStream(t.Context(), stream, client.AppendToStreamOptions{ExpectedRevision: test.expected}, events...)
		refusal, refused := errors.AsType[*client.Error](err)
		if (err == nil) != test.accepted || (err != nil && (!refused || !refusal.IsErrorCode(client.ErrorCodeWrongExpectedVersion))) {
			t.Errorf("%s gave %v", test.name, err)
		}
	}
}
