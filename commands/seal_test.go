package commands_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/writ-kernel/writ/commands"
	"github.com/writ-kernel/writ/domain"
)

func (r *rig) claim(request commands.Request) reply {
	return r.reply(r.ClaimExecution(r.t.Context(), request.Call))
}

func (r *rig) seal(key string) reply { return r.reply(r.Seal(r.t.Context(), agent, idOf(key))) }

func (r *rig) actuate(seal string) reply { return r.reply(r.Actuate(r.t.Context(), seal)) }

func (r *rig) sealedCall(key string) (seal string) {
	r.t.Helper()
	r.claim(pay(key, small)).is(inFlight)
	return r.seal(key).is(sealed).Seal
}

func TestTheFourCommandsOneByOne(t *testing.T) {
	r := newRig(t, newStore(t))
	r.claim(pay("k", large)).is(inFlight).replayed(false)
	r.claim(pay("k", large)).is(inFlight).replayed(true)
	r.reply(r.Seal(t.Context(), operator, idOf("k"))).fails(domain.ErrForbidden)
	asked := r.seal("k").is(pending)
	wantEqual(t, "the seal of a pending call", asked.Seal, "")
	r.seal("k").fails(domain.ErrWrongState)
	r.answer(asked, domain.ActionAccept).is(approved)
	seal := r.seal("k").is(sealed).Seal
	wantEqual[any](t, "the sealed input", r.verify(seal)["input_digest"], string(pay("k", large).Arguments.Digest()))
	r.wantEffects(0)

	r.twin().actuate(seal).is(executed)
	r.actuate(seal).fails(domain.ErrWrongState)
	r.wantEffects(1)
	wantEqual(t, "the seal that the tool got", r.tool.dispatches()[0].Seal(), seal)
	r.wantEvents(streamOf("k"), "ExecutionClaimed", "ApprovalRequested", "Approved", "Sealed", "ActuationStarted", "OutcomeRecorded")
}

func TestClaimRefusesAnUnfitCallAtOnce(t *testing.T) {
	r := newRig(t, newStore(t))
	r.claim(pay("k", small, sending(`{}`))).is(blocked).because(domain.ClassInvalidArguments)
	r.seal("k").fails(domain.ErrWrongState)
}

func TestASearchThatIsCutShortRefusesNothing(t *testing.T) {
	r := newRig(t, newStore(t))
	r.approvedCall("approved")
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	r.reply(r.Seal(ctx, agent, idOf("approved"))).fails(context.DeadlineExceeded)
	r.reply(r.Execute(ctx, pay("new", small))).fails(context.DeadlineExceeded)
	r.read("approved").is(approved)
	r.read("new").fails(domain.ErrNotFound)
}

func TestActuateRefusesABadSeal(t *testing.T) {
	r := newRig(t, newStore(t))
	seal := r.sealedCall("k")
	parts, encode := strings.Split(seal, "."), base64.RawURLEncoding.EncodeToString
	payload := must(base64.RawURLEncoding.DecodeString(parts[1]))
	signed := func(key ed25519.PrivateKey, header, payload string) string {
		return header + "." + payload + "." + encode(ed25519.Sign(key, []byte(header+"."+payload)))
	}
	receipt := r.execute(pay("denied", huge)).attempt().Ending.Receipt
	later := encode(bytes.Replace(payload, []byte(`"exp":`), []byte(`"exp":1`), 1))
	for name, token := range map[string]string{
		"nothing":                   "",
		"forged":                    signed(ed25519.NewKeyFromSeed(bytes.Repeat([]byte{1}, ed25519.SeedSize)), parts[0], parts[1]),
		"unsigned":                  encode([]byte(`{"alg":"none","typ":"writ-seal+jwt"}`)) + "." + parts[1] + ".",
		"altered":                   parts[0] + "." + later + "." + parts[2],
		"signed, but not the log's": signed(signingKey, parts[0], later),
		"a receipt":                 receipt,
		"typed as a receipt":        signed(signingKey, strings.Split(receipt, ".")[0], parts[1]),
	} {
		if got := r.actuate(token); !errors.Is(got.err, domain.ErrForbidden) {
			t.Errorf("%s: error %v", name, got.err)
		}
	}
	r.twin(redefined).actuate(seal).fails(domain.ErrForbidden)
	r.wantEffects(0)
	r.actuate(seal).is(executed)
}

func TestAnExpiredSealFitsNoLaterAttempt(t *testing.T) {
	simulate(t, func(_ *testing.T, r *rig, _ faultyStore) {
		seal := r.sealedCall("k")
		pass(time.Minute)
		r.actuate(seal).fails(domain.ErrForbidden)
		r.claim(pay("k", small)).is(blocked).because(domain.ClassExpired)
		r.claim(pay("k", small, retrying)).is(inFlight)
		r.seal("k").is(sealed)
		r.actuate(seal).fails(domain.ErrForbidden)
		r.wantEffects(0)
	})
}
