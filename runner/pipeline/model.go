package pipeline

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"runner/runner/kind"
	"runner/runner/state"
	"runner/spec"
)

// ask renders the prompt and tries the models in order. If all fail, the message will be a fallback.
func (p *pipeline) ask(ctx context.Context) (err error) {
	if len(p.Job.Models) == 0 {
		return nil
	}
	var question kind.Question
	if question.System, err = p.render(ctx, p.Job.System.Template, &p.scope); err == nil {
		question.Prompt, err = p.render(ctx, p.Job.Prompt.Template, &p.scope)
	}
	if err == nil && strings.TrimSpace(question.Prompt) == "" {
		err = fmt.Errorf("%s: the prompt came out empty", p.Job.Prompt.At)
	}
	if err != nil {
		return failed(spec.StagePrompt, err)
	}
	p.Detail.System, p.Detail.Prompt = question.System, question.Prompt

	var failures error
	for _, model := range p.Job.Models {
		answer, err := p.askModel(ctx, model, question)
		if err == nil {
			p.Detail.Output = p.Call.Redactor.Scrub(answer)
			p.scope.Output, p.scope.JSON = p.Detail.Output, parseAnswer(p.Detail.Output)
			return nil
		}
		failures = joinErrors(failures, fmt.Errorf("%s: %w", model.Label(), err))
		if ctx.Err() != nil {
			return failed(spec.StageModel, failures)
		}
	}
	if fallback := p.Job.Fallback; fallback.None || fallback.Template.IsZero() && len(p.Job.Sources) == 0 {
		return failed(spec.StageModel, failures)
	}
	p.modelFailure = failures
	p.degrade(state.Fallback, spec.StageModel, failures)
	return nil
}

func (p *pipeline) askModel(ctx context.Context, model *spec.Model, question kind.Question) (answer string, err error) {
	target := model.Kind.(kind.Model)
	endpoint, unnamed := target.Endpoint(p.CallIn(ctx, &p.scope))
	if unnamed == nil { // otherwise Ask fails in the same way, and that is recorded as a step
		resume := p.Waiting()
		leave, err := p.Gates.Enter(ctx, "model "+endpoint, model.Concurrency, p.Job.Priority)
		resume()
		if err != nil {
			return "", err
		}
		defer leave()
	}
	err = p.Retry(ctx, p.Step(spec.StageModel, model.Label(), &model.Entry, false), func(ctx context.Context, record *state.Step) error {
		reply, err := target.Ask(ctx, p.CallIn(ctx, &p.scope), question)
		answer, record.Tokens = reply.Text, reply.Tokens.Input+reply.Tokens.Output
		p.Record.Tokens += record.Tokens
		return err
	})
	return answer, err
}

var fencedAnswer = regexp.MustCompile("(?s)\\A```(?:json|JSON)?[ \t]*\n(.*)\n```\\z")

// parseAnswer gives a model's answer as data if it is JSON, bare or fenced, and otherwise nil.
func parseAnswer(answer string) any {
	answer = strings.TrimSpace(answer)
	if fenced := fencedAnswer.FindStringSubmatch(answer); fenced != nil {
		answer = fenced[1]
	}
	data, _ := kind.ParseJSON([]byte(answer))
	return data
}

// isUnconfigured reports whether the models failed for want of a variable, and names it.
func isUnconfigured(failures error) (string, bool) {
	if unset, ok := errors.AsType[*spec.UnsetError](failures); ok {
		return unset.Name, true
	}
	return "", false
}
