package cli

import (
	"errors"
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"

	"holdfast.dev/holdfast/internal/status"
)

// jsonFlag is a flag whose value goes into a field of any JSON.
type jsonFlag struct{ value *apiextensionsv1.JSON }

func (j *jsonFlag) Type() string { return "json" }

func (j *jsonFlag) String() string {
	if j.value == nil {
		return ""
	}
	return string(j.value.Raw)
}

// Set refuses what the API server, which holds numbers as int64 or float64, would store as something else.
func (j *jsonFlag) Set(text string) error {
	if _, err := status.Stored([]byte(text)); errors.Is(err, status.ErrRounded) {
		return fmt.Errorf("%w, which belongs in quotes", err)
	} else if err != nil {
		return fmt.Errorf("it must be JSON, with text in double quotes: %w", err)
	}
	j.value = &apiextensionsv1.JSON{Raw: []byte(text)}
	return nil
}
