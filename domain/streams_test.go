package domain_test

import (
	"testing"

	"github.com/writ-kernel/writ/domain"
)

// These values were computed apart from this package, with Python's uuid and
// hashlib. A change to any of them reopens keys, or orphans streams, in existing logs.
func TestNamesAndDigestsNeverChange(t *testing.T) {
	refund := domain.TransactionID("default", "refund", "order-1")
	// Canonically {"a":[125e-1,1e2,0,-1e-3,true,null],"b":"é\u000a\"<"}.
	sent := arguments(`{"b": "\u00e9\n\"<", "a": [12.50, 100, -0.0, -0.001, true, null]}`)
	call := domain.Call{Principal: agent, Session: "s", Tool: "refund", Arguments: sent}
	for _, pin := range [][2]string{
		{refund.String(), "8a4f9c23-3e90-5ee2-b634-79c449e2957f"},
		{domain.TransactionID("default", "refun", "dorder-1").String(), "43378d47-1b55-58c0-8294-52bfd6d3d10d"},
		{domain.TransactionStream(refund), "tx-8a4f9c23-3e90-5ee2-b634-79c449e2957f"},
		{domain.RepeatStream(refund), "repeat-8a4f9c23-3e90-5ee2-b634-79c449e2957f"},
		{string(sent.Digest()), "sha256:11e4c3c512cca8ca47d7603d42b7762200dba44642e95c4d219a4619a4d90631"},
		{call.JoinStream("default"), "join-74ade301963ea950571f9b305efa8d95ca6383c5"},
		{domain.KeysStream("default"), "policy-keys-f265d0083cfc1a2c3b52c6452adff31f1731f4dc"},
		{domain.PolicyStream(domain.DigestOf([]byte("{}"))), "policy-44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"},
		{string(domain.ChainStart("tx-1")), "sha256:045ef594d81d2f2134d61151ed71260d8f79e657c7cb6ed1d893688532017409"},
		{string(domain.Binding(pay, "Pays.", []byte("{}"), "there")), "sha256:ca9dab2d500c8157462acd5f698468bec53d13bbdaf300e279a4eebc2cbc422a"},
	} {
		if pin[0] != pin[1] {
			t.Errorf("got %s, want %s", pin[0], pin[1])
		}
	}
}

func TestANumericKeyHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{"12.50": "12.5", "1.25e1": "12.5", "1e2": "100", "-0.0": "0", "9007199254740993": "9007199254740993"} {
		if got := domain.DecimalText(must(domain.ParseDecimal(text))); got != want {
			t.Errorf("%s is spelt %s, want %s", text, got, want)
		}
	}
}
