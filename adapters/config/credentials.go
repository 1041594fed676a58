package config

import (
	"crypto/sha256"
	"strings"

	"github.com/writ-kernel/writ/domain"
)

// Credentials says who a token belongs to. It keeps only hashes, so the time
// that a lookup takes tells nothing of any token.
type Credentials struct {
	byToken   map[[sha256.Size]byte]*principal
	anonymous *principal
}

// Credentials reads every principal's token. A variable that is unset or empty
// is an error, and so is a token that two principals share.
func (c *Config) Credentials(getenv func(string) string) (Credentials, error) {
	credentials, problems := c.readTokens(getenv)
	if err := problems.err(); err != nil {
		return Credentials{}, err
	}
	return credentials, nil
}

// PrincipalOf finds a token's principal among those whose variables are set.
// A token that two of them share belongs to neither.
func (c *Config) PrincipalOf(token string, getenv func(string) string) (domain.Principal, bool) {
	credentials, _ := c.readTokens(getenv)
	return credentials.Authenticate(token)
}

// Authenticate finds a token's principal.
func (c Credentials) Authenticate(token string) (domain.Principal, bool) {
	return c.byToken[hashToken(token)].identity()
}

// Anonymous is who a request with no token is, if the config names anyone.
func (c Credentials) Anonymous() (domain.Principal, bool) { return c.anonymous.identity() }

func (c *Config) readTokens(getenv func(string) string) (Credentials, *problems) {
	credentials := Credentials{byToken: map[[sha256.Size]byte]*principal{}}
	problems := &problems{file: c.file}
	firstOwner := map[[sha256.Size]byte]string{}
	for _, p := range c.principals {
		if p.Name == c.anonymous {
			credentials.anonymous = &p
		}
		if p.tokenEnv == "" {
			continue
		}
		hash := hashToken(getenv(p.tokenEnv))
		switch owner, shared := firstOwner[hash]; {
		case hash == hashToken(""):
			problems.add(p.tokenLine, "the variable %s, which holds the token of %s, is unset or empty", p.tokenEnv, quote(p.Name))
		case shared:
			problems.add(p.tokenLine, "%s and %s have the same token; give each its own", quote(owner), quote(p.Name))
			delete(credentials.byToken, hash)
		default:
			firstOwner[hash], credentials.byToken[hash] = p.Name, &p
		}
	}
	return credentials, problems
}

func hashToken(token string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.TrimSpace(token)))
}

func (p *principal) identity() (domain.Principal, bool) {
	if p == nil {
		return domain.Principal{}, false
	}
	return p.Principal, true
}
