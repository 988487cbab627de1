package sink

import (
	"context"
	"strings"
	"time"

	"runner/runner/kind"
	"runner/runner/markdown"
)

// weCom sends the type markdown, since older clients show markdown_v2 as its source.
type weCom struct {
	Chat `yaml:",inline"`
}

type weComBody struct {
	Type     string `json:"msgtype"`
	Markdown struct {
		Content string `json:"content"`
	} `json:"markdown"`
}

func (*weCom) Split(_ *kind.Call, m kind.Message) ([]kind.Part, error) {
	const largestContent = 4096
	return chatParts(m, markdown.Dialect{
		Bold: markdown.Around("**"), Code: markdown.Around("`"), Quote: markdown.Pair{Open: "> "},
		Headings: 6, MarkdownLike: true, Link: weComLink, Escape: escapeWeCom, Defuse: defuseTags,
	}, markdown.Limit{Max: largestContent, Size: markdown.Bytes})
}

// escapeWeCom pulls tags, links and emphasis apart, because WeCom documents no way to escape them.
func escapeWeCom(text string) string {
	return separate(text, "<]*", func(before, after string) bool {
		if after == "" {
			return true
		}
		switch before[len(before)-1] {
		case '<':
			return after[0] != ' '
		case ']':
			return after[0] == '('
		}
		return after[0] == '*'
	})
}

func weComLink(label, url string) string {
	return "[" + strings.ReplaceAll(strings.ReplaceAll(label, "[", "［"), "]", "］") + "](" + url + ")"
}

func (w *weCom) Send(ctx context.Context, call *kind.Call, part kind.Part) (kind.Receipt, error) {
	address, err := call.URL(w.URL)
	if err != nil {
		return kind.Receipt{}, err
	}
	body := weComBody{Type: "markdown"}
	body.Markdown.Content = part.Text
	reply, err := postJSON(ctx, address, body)
	if err != nil {
		return kind.Receipt{}, err
	}
	return kind.Receipt{}, codedReplies{"WeCom", "errcode", "errmsg", explainWeCom}.judge(call, reply)
}

func explainWeCom(code int) meaning {
	switch code {
	case -1:
		return meaning{advice: busy, transient: true}
	case 45009:
		return meaning{advice: tooFast, transient: true, pause: time.Minute}
	case 93000:
		return meaning{advice: wrongURL}
	}
	return meaning{}
}
