package domain

import "github.com/google/uuid"

// SealClaims is the signed payload of a seal.
type SealClaims struct {
	Transaction uuid.UUID `json:"transaction"`
	Attempt     uuid.UUID `json:"attempt"`
	Tool        string    `json:"tool"`
	Binding     Digest    `json:"tool_digest"`
	Input       Digest    `json:"input_digest"`
	// Expires is in seconds since 1970, as in a JWT.
	Expires int64 `json:"exp"`
}

// SealClaims gives the claims of an attempt that has been sealed.
func (a Attempt) SealClaims() SealClaims {
	return SealClaims{
		Transaction: a.Claim.Transaction,
		Attempt:     a.ID(),
		Tool:        a.Tool.Name,
		Binding:     a.Seal.Binding,
		Input:       a.Seal.Input,
		Expires:     a.Seal.ExpiresAt.Unix(),
	}
}
