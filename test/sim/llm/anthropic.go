package llm

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	statusOverloaded  = 529
	minThinkingBudget = 1024
	maxCacheMarks     = 4
	bindingBeta       = "thinking-binding-controls-2026-08-01"
)

// bindsThinking matches the simulated models that tie a thinking block to all that came before it.
var bindsThinking = regexp.MustCompile(`^claude-[a-z]+-5-[1-9]$`)

// anthropic is Anthropic's Messages API.
type anthropic struct{}

func (a anthropic) decode(r *Request, body gjson.Result, _ Profile) error {
	fields := body.Map()
	r.Model, r.Stream, r.Instructions = fields["model"].Str, fields["stream"].Bool(), textOf(fields["system"])
	r.Temperature, r.MaxOutputTokens = optionalFloat(fields["temperature"]), int(fields["max_tokens"].Int())
	r.ToolsForbidden = fields["tool_choice"].Get("type").Str == "none"
	r.OutputSchema = fields["output_config"].Get("format.schema").Raw
	for _, tool := range fields["tools"].Array() {
		r.Tools = append(r.Tools, declare(tool, "input_schema"))
	}
	mode, budget := fields["thinking"].Get("type").Str, int(fields["thinking"].Get("budget_tokens").Int())
	r.Thinking = mode != "" && mode != "disabled"
	binding := fields["thinking"].Get("block_binding")

	switch {
	case r.Header.Get("Anthropic-Version") == "":
		return errors.New("anthropic-version: header is required")
	case r.MaxOutputTokens < 1:
		return errors.New("max_tokens: field required")
	case r.Temperature != nil && (*r.Temperature > 1 || r.Thinking && *r.Temperature != 1):
		return errors.New("temperature: must be from 0 to 1, and 1 with thinking")
	case mode == "enabled" && (budget < minThinkingBudget || budget >= r.MaxOutputTokens):
		return errors.New("thinking.budget_tokens: must be at least 1024 and below max_tokens")
	case binding.Exists() && (mode != "adaptive" && mode != "enabled" || !strings.Contains(r.Header.Get("Anthropic-Beta"), bindingBeta)):
		return errors.New("thinking.block_binding: extra inputs are not permitted")
	case strings.Count(r.Body, `"cache_control":`) > maxCacheMarks:
		return errors.New("at most 4 blocks may have cache_control")
	}
	if err := checkStrict(gjson.Parse(r.OutputSchema), false); err != nil {
		return err
	}
	for index, message := range fields["messages"].ForEach {
		if err := a.decodeMessage(r, message, binding.Get("prefix_mismatch_behavior").Str == "drop_block"); err != nil {
			return fmt.Errorf("messages.%d: %w", index.Int(), err)
		}
	}
	if len(r.Messages) > 0 && r.Last().Role == Assistant {
		return errors.New("the conversation must end with a user message")
	}
	return a.checkLoop(r, mode)
}

// checkLoop applies the rules on thinking to the assistant's open turn.
func (anthropic) checkLoop(r *Request, mode string) error {
	var first *Message
	for i, m := range slices.Backward(r.Messages) {
		if m.Role == Assistant {
			if len(m.Calls) == 0 {
				break
			}
			first = &r.Messages[i]
		}
	}
	if mode == "enabled" && first != nil && !first.Signed {
		return errors.New("with thinking enabled, the assistant's open turn must start with a thinking block")
	}
	return nil
}

// signThinking signs thinking that follows the given messages. Its second half is the tie to them, if there is one.
func signThinking(r *Request, before []Message, thinking string) (signature, tie string) {
	if !bindsThinking.MatchString(r.Model) {
		return sign(r, thinking), ""
	}
	prefix := fmt.Append(nil, r.Instructions, r.Tools)
	for _, m := range before {
		prefix = fmt.Append(prefix, m.Role, m.Text, m.Calls)
	}
	return sign(r, thinking), sign(r, string(prefix))
}

func (r *reply) thinkingSignature() string {
	signature, tie := signThinking(r.request, r.request.Messages, r.Thinking)
	return signature + tie
}

func (anthropic) decodeMessage(r *Request, message gjson.Result, dropUntied bool) error {
	role, content := Role(message.Get("role").Str), message.Get("content")
	if content.Type == gjson.String {
		content = gjson.Parse(`[{"type":"text","text":` + content.Raw + `}]`)
	}
	blocks := content.Array()
	if len(blocks) == 0 {
		return errors.New("content must not be empty")
	}
	for i, item := range blocks {
		block := item.Map()
		switch kind := block["type"].Str; {
		case kind == "text" && strings.TrimSpace(block["text"].Str) == "":
			return errors.New("text content blocks must contain non-whitespace text")
		case kind == "text" && role == User:
			r.addUserText(block["text"].Str)
		case kind == "text" && role == Assistant:
			r.assistant().Text += block["text"].Str
		case kind == "thinking" && role == Assistant:
			m := r.assistant()
			signature, tie := signThinking(r, r.Messages[:len(r.Messages)-1], block["thinking"].Str)
			givenTie, genuine := strings.CutPrefix(block["signature"].Str, signature)
			if !genuine || i > 0 && !m.Signed {
				return errors.New("invalid signature in thinking block, or the block is out of place")
			}
			if m.Signed = givenTie == tie; !m.Signed && !dropUntied {
				return errors.New("invalid signature in thinking block: the block is bound to a different conversation")
			}
		case kind == "redacted_thinking" && role == Assistant:
			r.assistant().Signed = true
		case kind == "tool_use" && role == Assistant:
			if !isName(block["id"].Str, 64) {
				return fmt.Errorf("tool_use.id: %q is illegal", block["id"].Str)
			}
			m := r.assistant()
			m.Calls = append(m.Calls, Call{ID: block["id"].Str, Name: block["name"].Str, Arguments: block["input"].Raw})
		case kind == "tool_result" && role == User:
			m := Message{Role: Tool, CallID: block["tool_use_id"].Str, Text: textOf(block["content"]), IsError: block["is_error"].Bool()}
			if m.IsError && m.Text == "" || i == 0 && len(r.Messages) > 0 && r.Last().Role == Tool {
				return errors.New("tool results must come in one message, and an error needs content")
			}
			r.Messages = append(r.Messages, m)
		default:
			return fmt.Errorf("unexpected block %q for the role %q", kind, role)
		}
	}
	return nil
}

func (anthropic) blocks(r *reply) []object {
	blocks := []object{}
	if r.Thinking != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": r.Thinking, "signature": r.thinkingSignature()})
	}
	if r.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": r.Text})
	}
	for _, call := range r.Calls {
		blocks = append(blocks, object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": asJSON(call.Arguments)})
	}
	return blocks
}

// message reports half of the input as read from the cache if caching was asked for.
func (anthropic) message(r *reply, content []object, reason any, outputTokens int) object {
	message := object{
		"id": "msg_simulated", "type": "message", "role": Assistant, "model": r.request.Model,
		"content": content, "stop_reason": reason,
	}
	cached := 0
	if strings.Contains(r.request.Body, `"cache_control":`) {
		cached = r.inputTokens / 2
	}
	if !r.NoUsage {
		message["usage"] = object{"input_tokens": r.inputTokens - cached, "cache_read_input_tokens": cached, "output_tokens": outputTokens}
	}
	return message
}

func (anthropic) reason(r *reply) string {
	return r.reason("end_turn", "tool_use", "max_tokens", "refusal")
}

func (a anthropic) whole(r *reply) string {
	return encode(a.message(r, a.blocks(r), a.reason(r), r.outputTokens))
}

func (a anthropic) events(r *reply) []string {
	events := []string{namedEvent("message_start", object{"message": a.message(r, []object{}, nil, 1)}), namedEvent("ping", object{})}
	index := 0
	block := func(start object, deltaType, key, content string, last ...object) {
		events = append(events, namedEvent("content_block_start", object{"index": index, "content_block": start}))
		var deltas []object
		for _, fragment := range fragments(content) {
			deltas = append(deltas, object{"type": deltaType, key: fragment})
		}
		for _, delta := range append(deltas, last...) {
			events = append(events, namedEvent("content_block_delta", object{"index": index, "delta": delta}))
		}
		events = append(events, namedEvent("content_block_stop", object{"index": index}))
		index++
	}
	if r.Thinking != "" {
		signature := object{"type": "signature_delta", "signature": r.thinkingSignature()}
		block(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", r.Thinking, signature)
	}
	if r.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", r.Text)
	}
	for _, call := range r.Calls {
		start := object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}}
		block(start, "input_json_delta", "partial_json", call.Arguments)
	}
	ending := object{"delta": object{"stop_reason": a.reason(r)}}
	if !r.NoUsage {
		ending["usage"] = object{"output_tokens": r.outputTokens}
	}
	return append(events, namedEvent("message_delta", ending), namedEvent("message_stop", object{}))
}

func (anthropic) failure(f Failure, detail string) Response {
	respond := func(status int, kind, message string) Response {
		return Response{Status: status, Body: encode(object{"type": "error", "error": object{"type": kind, "message": message}})}
	}
	const invalid = "invalid_request_error"
	switch f {
	case Overloaded:
		return respond(statusOverloaded, "overloaded_error", "The simulated model is overloaded.")
	case RateLimited:
		return respond(http.StatusTooManyRequests, "rate_limit_error", "Simulated rate limit reached.")
	case QuotaExhausted:
		return respond(http.StatusBadRequest, invalid, "The simulated credit balance is too low.")
	case BadKey:
		return respond(http.StatusUnauthorized, "authentication_error", "invalid x-api-key")
	case NoSuchModel:
		return respond(http.StatusNotFound, "not_found_error", "model: "+detail)
	case ContextOverflow:
		return respond(http.StatusBadRequest, invalid, "prompt is too long: "+detail)
	case InvalidRequest:
		return respond(http.StatusBadRequest, invalid, detail)
	default:
		return respond(http.StatusInternalServerError, "api_error", "The simulated server had an error.")
	}
}

func (a anthropic) errorEvent() string {
	return "event: error\ndata: " + a.failure(Overloaded, "").Body + "\n\n"
}
