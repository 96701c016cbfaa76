package peer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"

	"holdfast.dev/holdfast/test/bench/internal/sim"
)

var quiet = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))

// Conversation is the input of a model step.
type Conversation struct {
	Prompt  string
	Replies []Reply
}

// Reply is the result of a model step.
type Reply struct {
	Text  string `json:",omitempty"`
	Calls []Call `json:",omitempty"`
}

// Call is the input of a tool step.
type Call struct {
	ID, Name, Arguments string
	Key, Result         string `json:",omitempty"`
}

// converse is the agent loop. An engine supplies the two kinds of step.
func converse(id, prompt string, ask func(Conversation) (Reply, error), use func(Call) (string, error)) (string, error) {
	conversation := Conversation{Prompt: prompt}
	for {
		reply, err := ask(conversation)
		if err != nil || len(reply.Calls) == 0 {
			return reply.Text, err
		}
		for i, call := range reply.Calls {
			call.Key = id + "-" + call.ID
			if reply.Calls[i].Result, err = use(call); err != nil {
				return "", err
			}
		}
		conversation.Replies = append(conversation.Replies, reply)
	}
}

func taskID(script sim.Script) string { return fmt.Sprintf("task-%d-%d", script.Run, script.Task) }

// Plain holds the bodies of the steps, and is itself the engine without durability.
type Plain struct {
	simulator sim.URL
	http      *http.Client
	// models are tried in order.
	models []openai.Client
	tools  []openai.ChatCompletionToolUnionParam
}

// NewPlain uses a simulator's model and tools. When the SDK gives up on a call, it tries the fallbacks' models.
func NewPlain(simulator sim.URL, fallbacks ...sim.URL) *Plain {
	p := &Plain{simulator: simulator, http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 4096}}}
	for _, each := range append([]sim.URL{simulator}, fallbacks...) {
		// With a key, the SDK would take plain HTTP only over a transport of its own, and not our pool of connections.
		p.models = append(p.models, openai.NewClient(
			option.WithBaseURL(each.Model(sim.Whole)), option.WithAPIKey(""), option.WithHTTPClient(p.http)))
	}
	var parameters openai.FunctionParameters
	_ = json.Unmarshal([]byte(sim.InputSchema), &parameters) // It is a constant.
	for _, name := range []string{sim.ReadTool, sim.WriteTool} {
		p.tools = append(p.tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: name, Parameters: parameters}))
	}
	return p
}

// Run runs one task.
func (p *Plain) Run(ctx context.Context, script sim.Script) error {
	_, err := converse(taskID(script), script.Prompt(),
		func(conversation Conversation) (Reply, error) { return p.Ask(ctx, conversation) },
		func(call Call) (string, error) { return p.Use(ctx, call) })
	return err
}

// Ask calls the model.
func (p *Plain) Ask(ctx context.Context, conversation Conversation) (reply Reply, err error) {
	request := openai.ChatCompletionNewParams{Model: sim.Model, Messages: conversation.messages(), Tools: p.tools}
	var completion *openai.ChatCompletion
	for i := range p.models {
		if completion, err = p.models[i].Chat.Completions.New(ctx, request); err == nil {
			break
		}
	}
	if err != nil {
		return reply, err
	}
	if len(completion.Choices) == 0 {
		return reply, errors.New("the model gave no choice")
	}
	message := &completion.Choices[0].Message
	reply.Text = message.Content
	for _, call := range message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return reply, nil
}

func (c Conversation) messages() []openai.ChatCompletionMessageParamUnion {
	messages := append(make([]openai.ChatCompletionMessageParamUnion, 0, 1+2*len(c.Replies)), openai.UserMessage(c.Prompt))
	for _, reply := range c.Replies {
		assistant := &openai.ChatCompletionAssistantMessageParam{}
		messages = append(messages, openai.ChatCompletionMessageParamUnion{OfAssistant: assistant})
		for _, call := range reply.Calls {
			assistant.ToolCalls = append(assistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
				OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
					ID: call.ID, Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: call.Arguments},
				},
			})
			messages = append(messages, openai.ToolMessage(call.Result, call.ID))
		}
	}
	return messages
}

// Use calls a tool.
func (p *Plain) Use(ctx context.Context, call Call) (string, error) {
	request, err := p.request(ctx, call)
	if err != nil {
		return "", err
	}
	response, err := p.http.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	result, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s: %s", call.Name, response.Status, result)
	}
	return string(result), err
}

func (p *Plain) request(ctx context.Context, call Call) (*http.Request, error) {
	var args struct{ Cursor string }
	if err := json.Unmarshal([]byte(call.Arguments), &args); err != nil {
		return nil, err
	}
	target := string(p.simulator) + "/" + call.Name
	if call.Name == sim.ReadTool {
		return http.NewRequestWithContext(ctx, http.MethodGet, target+"?cursor="+url.QueryEscape(args.Cursor), nil)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target, strings.NewReader(call.Arguments))
	if err == nil {
		request.Header = http.Header{"Content-Type": {"application/json"}, sim.KeyHeader: {call.Key}}
	}
	return request, err
}
