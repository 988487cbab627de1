package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"runner/runner/kind"
	"runner/runner/outbox"
	"runner/runner/prompt"
	"runner/runner/state"
	"runner/spec"
)

// write makes the message, and cuts it into each sink's parts.
func (p *pipeline) write(ctx context.Context) (parts []state.Part, err error) {
	text, err := p.body(ctx)
	if err != nil {
		return nil, failed(spec.StagePrompt, err)
	}
	blank := strings.TrimSpace(text) == ""
	p.Detail.Message = p.withNotices(text)

	var withheld []string
	for _, sink := range p.Job.Sinks {
		traits, message := sink.Kind.(kind.Sink).Traits(), p.Detail.Message
		switch {
		case p.modelFailure != nil && traits.Acts && !p.Job.Fallback.Chosen:
			withheld = append(withheld, sink.Name)
			continue
		case !blank || traits.Command:
		case !p.Job.Message.IsZero():
			return nil, failed(spec.StagePrompt, fmt.Errorf("%s: the message came out empty", p.Job.Message.At))
		case len(p.Job.Sources) > 0:
			message = p.withNotices(p.words().nothingNew)
		default:
			message = cmp.Or(p.Job.Description, p.Job.Name)
		}
		own, err := outbox.Compose(ctx, p.Run, sink, &p.scope, message)
		if err != nil {
			return nil, failed(spec.StageSink, fmt.Errorf("%s: %w", sink.Name, err))
		}
		parts = append(parts, own...)
	}
	if withheld != nil {
		p.outcome.Status = state.Failed
		p.outcome.Error += fmt.Sprintf("; nothing went to %s, which a fallback reaches only if the job sets fallback", strings.Join(withheld, ", "))
	}
	if parts == nil {
		return nil, &ended{p.outcome}
	}
	return parts, nil
}

// body is the job's message, else the model's output or what stands in for it, else the plain rendering.
func (p *pipeline) body(ctx context.Context) (text string, err error) {
	switch {
	case p.modelFailure != nil && !p.Job.Fallback.Template.IsZero():
		if p.scope.Output, err = p.render(ctx, p.Job.Fallback.Template, &p.scope); err != nil {
			return "", err
		}
	case p.modelFailure != nil, len(p.Job.Models) == 0 && len(p.Job.Sources) > 0 && p.showsOutput():
		p.scope.Output = prompt.Digest(&p.scope)
	}
	if p.Job.Message.IsZero() {
		return p.scope.Output, nil
	}
	text, err = p.render(ctx, p.Job.Message.Template, &p.scope)
	if err != nil && p.modelFailure != nil {
		return p.scope.Output, nil // the template was written for the model's answer
	}
	return text, err
}

// showsOutput spares a job without a model the plain rendering, when none of its templates can want it.
func (p *pipeline) showsOutput() bool {
	for _, template := range p.Job.Code.Templates {
		if strings.Contains(template.Source, "output") {
			return true
		}
	}
	return p.Job.Message.IsZero()
}
