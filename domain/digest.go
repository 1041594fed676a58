package domain

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
)

// Digest is "sha256:" and 64 hexadecimal digits.
type Digest string

const digestPrefix = "sha256:"

// DigestOf hashes bytes as they are.
func DigestOf(data []byte) Digest {
	sum := sha256.Sum256(data)
	var text [len(digestPrefix) + 2*sha256.Size]byte
	hex.Encode(text[copy(text[:], digestPrefix):], sum[:])
	return Digest(text[:])
}

func (d Digest) hex() string { return string(d[len(digestPrefix):]) }

// joinParts puts each part behind its length, so that no two lists give the same bytes.
func joinParts(parts ...string) []byte {
	joined := make([]byte, 0, 128)
	for _, part := range parts {
		joined = binary.BigEndian.AppendUint64(joined, uint64(len(part)))
		joined = append(joined, part...)
	}
	return joined
}
