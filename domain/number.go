package domain

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

const (
	maxDigits   = 100
	maxExponent = 100
)

// checkNumber holds the text of a JSON number to the limits on digits and exponent.
func checkNumber(text string) error {
	mantissa, exponent := text, ""
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		mantissa, exponent = text[:i], text[i+1:]
	}
	if len(mantissa)-strings.Count(mantissa, "-")-strings.Count(mantissa, ".") > maxDigits {
		return fmt.Errorf("a number has more than %d digits", maxDigits)
	}
	if exponent == "" {
		return nil
	}
	if n, err := strconv.Atoi(exponent); err != nil || n > maxExponent || n < -maxExponent {
		return fmt.Errorf("a number's exponent is beyond %d", maxExponent)
	}
	return nil
}

// ParseDecimal reads a number written as in JSON, exactly, within Writ's limits
// on digits and exponent.
func ParseDecimal(text string) (*apd.Decimal, error) {
	if !isJSONNumber(text) {
		return nil, fmt.Errorf("%q is not a decimal number", Clip(text, 40))
	}
	if err := checkNumber(text); err != nil {
		return nil, err
	}
	number, _, err := apd.NewFromString(text)
	return number, err
}

// DecimalText is the one spelling of a number: no exponent, no trailing zeros
// after the point, and no sign on zero. 12.50 and 1.25e1 are both "12.5".
func DecimalText(number *apd.Decimal) string {
	if number.IsZero() {
		return "0"
	}
	var reduced apd.Decimal
	reduced.Reduce(number)
	return reduced.Text('f')
}
