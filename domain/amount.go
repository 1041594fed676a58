package domain

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/cockroachdb/apd/v3"
)

// Amount is an exact decimal, which JSON spells as a string. The zero value is 0.
type Amount struct{ value *apd.Decimal }

var zero, one = apd.New(0, 0), AmountOf(1)

// AmountOf gives a whole amount.
func AmountOf(count int64) Amount { return Amount{apd.New(count, 0)} }

// ParseAmount reads a number written as in JSON, and keeps its decimal places.
func ParseAmount(text string) (Amount, error) {
	value, err := ParseDecimal(text)
	return Amount{value}, err
}

// amountIn reads an argument's value: a number, or a string that holds one.
func amountIn(value any) (Amount, error) {
	switch value := value.(type) {
	case json.Number:
		return ParseAmount(string(value))
	case string:
		return ParseAmount(value)
	case nil:
		return Amount{}, errors.New("it is missing")
	default:
		return Amount{}, errors.New("it is not a number")
	}
}

func (a Amount) decimal() *apd.Decimal {
	if a.value == nil {
		return zero
	}
	return a.value
}

// Compare is negative when a is less than b, and positive when it is more.
func (a Amount) Compare(b Amount) int { return a.decimal().Cmp(b.decimal()) }

// Sign is -1, 0 or 1.
func (a Amount) Sign() int { return a.decimal().Sign() }

// Plus adds exactly. The limits on numbers keep every sum within apd's range.
func (a Amount) Plus(b Amount) Amount {
	sum := new(apd.Decimal)
	_, _ = apd.BaseContext.Add(sum, a.decimal(), b.decimal())
	return Amount{sum}
}

// Minus subtracts exactly.
func (a Amount) Minus(b Amount) Amount { return a.Plus(Amount{new(apd.Decimal).Neg(b.decimal())}) }

func (a Amount) String() string { return a.decimal().Text('f') }

// MarshalText implements encoding.TextMarshaler.
func (a Amount) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText reads what MarshalText wrote, which may have more digits than a caller can send.
func (a *Amount) UnmarshalText(text []byte) (err error) {
	if !isJSONNumber(string(text)) {
		return fmt.Errorf("%q is not a decimal number", Clip(string(text), 40))
	}
	a.value, _, err = apd.NewFromString(string(text))
	return err
}
