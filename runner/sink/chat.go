package sink

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"runner/runner/kind"
	"runner/runner/markdown"
	"runner/spec"
)

// Chat is embedded by every sink that posts to a chat's webhook address.
type Chat struct {
	URL spec.Template `yaml:"url" validate:"required"`
}

// Check reports a bad address.
func (c *Chat) Check(checker *spec.Checker) { kind.CheckURL(checker, "url", c.URL) }

// Traits says that a repeat would be seen twice.
func (*Chat) Traits() kind.SinkTraits { return kind.SinkTraits{} }

// longestTitle is how many characters of a title go into a service's own field for it.
const longestTitle = 64

// chatParts renders a message below its title. Each part's Title is a preview of the subject.
func chatParts(m kind.Message, dialect markdown.Dialect, limit markdown.Limit) ([]kind.Part, error) {
	texts := markdown.Parse(m.Text).WithTitle(m.Title).Split(dialect, limit)
	if len(texts) == 0 {
		return nil, errors.New("the message is empty, and a chat takes no empty message")
	}
	preview := []rune(strings.Join(strings.Fields(m.Subject), " "))
	if len(preview) > longestTitle {
		preview = append(preview[:longestTitle-1], '…')
	}
	parts := make([]kind.Part, len(texts))
	for i, text := range texts {
		parts[i] = kind.Part{Title: defuseTags(string(preview)), Text: text}
	}
	return parts, nil
}

func postJSON[T any](ctx context.Context, address *url.URL, body T) (*kind.Response, error) {
	encoded, err := kind.EncodeJSON(body)
	if err != nil {
		return nil, err
	}
	header := http.Header{"Content-Type": {"application/json; charset=utf-8"}}
	return kind.Do(ctx, kind.Request{Method: http.MethodPost, URL: address, Header: header, Body: encoded})
}

// defuseTags breaks up the mentions <@name> and <at …>, also where the bracket is written as an entity.
func defuseTags(text string) string {
	return separate(text, "<;", func(before, after string) bool {
		if after = strings.TrimLeft(after, " \t"); !strings.HasPrefix(after, "@") && !strings.EqualFold(after[:min(2, len(after))], "at") {
			return false
		}
		before = strings.ToLower(before[max(0, len(before)-len("&#x3c;")):])
		return strings.HasSuffix(before, "<") || strings.HasSuffix(before, "&lt;") ||
			strings.HasSuffix(before, "60;") || strings.HasSuffix(before, "3c;")
	})
}

// separate puts an invisible space after each of the ASCII marks where it would join with what follows.
func separate(text, marks string, joins func(before, after string) bool) string {
	var out strings.Builder
	done := 0
	for at := 0; ; {
		found := strings.IndexAny(text[at:], marks)
		if found < 0 {
			break
		}
		if at += found + 1; joins(text[:at], text[at:]) {
			out.WriteString(text[done:at])
			out.WriteString(markdown.Invisible)
			done = at
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// Guarded is a Chat whose robot may demand a signature and a keyword.
type Guarded struct {
	Chat    `yaml:",inline"`
	Secret  spec.Secret `yaml:"secret"`
	Keyword spec.Text   `yaml:"keyword"`
}

const (
	longestKeyword = 100
	// envelope is the room in a request for its JSON, a title of the costliest characters, a keyword and a signature.
	envelope = 1000
)

// Check reports a bad address or keyword.
func (g *Guarded) Check(c *spec.Checker) {
	g.Chat.Check(c)
	if err := checkKeyword(string(g.Keyword)); err != nil {
		c.Errorf("keyword", "%v", err)
	}
}

func checkKeyword(keyword string) error {
	if markdown.JSONBytes(keyword) > longestKeyword {
		return fmt.Errorf("keyword is longer than %d bytes; give one of the robot's keywords", longestKeyword)
	}
	return nil
}

// posting is a part that is ready for a Guarded robot.
type posting struct {
	address      *url.URL
	secret, text string
}

// prepare adds the keyword only now, so that correcting it also mends the parts that are waiting to be sent.
func (g *Guarded) prepare(call *kind.Call, part kind.Part) (posting, error) {
	p := posting{text: part.Text}
	keyword, err := call.Env.Text(g.Keyword)
	if err != nil {
		return p, fmt.Errorf("keyword: %w", err)
	}
	if err := checkKeyword(keyword); err != nil {
		return p, err
	}
	if !strings.Contains(p.text, keyword) {
		p.text += "\n\n" + keyword
	}
	if p.address, err = call.URL(g.URL); err != nil {
		return p, err
	}
	p.secret, err = reveal(call, g.Secret)
	return p, err
}
