package tables

import (
	"strings"
	"testing"

	"kickstart/packs/core/inspect/internal/scan"
)

func FuzzInsertedPasswordsAreWholeQuotedTexts(f *testing.F) {
	f.Add("CREATE TABLE u (a int, -- it's, odd\n pwd text); INSERT INTO u VALUES (1, 'x'), -- next\n(2, f('y''s'));")
	f.Add("insert into u (password) values ('x'), (")
	f.Add("create table u (pwd -- ")
	f.Add("create table u")
	f.Fuzz(func(t *testing.T, text string) {
		found, _ := insertedPasswords(&scan.File{Text: text}, len(text)%2 == 0, func() map[string]string { return nil })
		for _, m := range found {
			if got := text[m.Start:m.End]; len(got) < 3 || !strings.HasPrefix(got, "'") || !strings.HasSuffix(got, "'") {
				t.Errorf("found %q", got)
			}
		}
	})
}
