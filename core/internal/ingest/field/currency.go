package field

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/text"
)

// These are ISO 4217's codes, less those that are mostly words (ALL, CUP, TOP), and the usual
// abbreviations without their accents. Any three capitals would also take INV 1000 for money.
var currencies = text.SetOf(`AED AFN AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD
	CAD CDF CHF CLP CNY COP CRC CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG
	HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT
	MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG
	SEK SGD SHP SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XOF XPF
	YER ZAR ZMW ZWG RMB kr kr. Kr Kr. zl Kc Ft Fr. Rs Rs. Rp lei TL 円 元 руб руб.`)

// A bare $ has no entry, since in a column that also has USD it may mean another country's dollar.
var codesOfSymbols = map[string]string{"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD", "R$": "BRL"}

func isSymbol(r rune) bool {
	return r == '%' || r == '$' || r >= utf8.RuneSelf && unicode.Is(unicode.Sc, r)
}

// isAffix reports whether s is a currency or the per cent sign. Capitals can say whose symbol it is, as in R$.
func isAffix(s string) bool {
	symbol := strings.Trim(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	r, size := utf8.DecodeRuneInString(symbol)
	return currencies[s] || size == len(symbol) && isSymbol(r) && (s == symbol || r != '%' && len(s)-size <= 3)
}

// cutAffix takes a currency or a per cent sign from either end of a folded number.
func cutAffix(s string) (rest, affix string) {
	const numeric = "0123456789+-−() "
	s = strings.TrimSpace(s)
	if start := strings.IndexAny(s, numeric); start > 0 {
		if isAffix(s[:start]) {
			return strings.TrimSpace(s[start:]), s[:start]
		} else if before := strings.TrimRight(s[:start], ".,"); isAffix(before) {
			return s[len(before):], before // as in $.50
		}
	}
	affix = s[len(strings.TrimRightFunc(s, func(r rune) bool { return !strings.ContainsRune(numeric, r) })):]
	if affix != "" && isAffix(affix) {
		return strings.TrimSpace(strings.TrimSuffix(s, affix)), affix
	}
	return s, ""
}

// splitAffixes splits a number as a spreadsheet shows it into its digits, its currency or per cent sign, and its sign.
func splitAffixes(s string) (digits, affix string, sign float64) {
	s, outer := cutAffix(text.Fold(s))
	sign = 1
	for _, minus := range [...][2]string{{"(", ")"}, {"-", ""}, {"−", ""}, {"", "-"}, {"", "−"}} {
		if inner, found := strings.CutPrefix(s, minus[0]); found && strings.HasSuffix(inner, minus[1]) {
			s, sign = strings.TrimSuffix(inner, minus[1]), -1
			break
		}
	}
	s, inner := cutAffix(strings.TrimPrefix(s, "+"))
	return s, outer + inner, sign
}
