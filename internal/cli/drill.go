package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/api/v1alpha1"
	"holdfast.dev/holdfast/internal/fault"
)

const defaultDrill = 5 * time.Minute

// outages are the faults that are worth rehearsing: those of a provider, and its refusal of the content.
var outages = slices.Concat(fault.OfProvider, []fault.Class{fault.ContentPolicy})

func (p *plugin) drill() *cobra.Command {
	var class string
	var percent int32
	command := p.intervening(&cobra.Command{
		Use: "drill PROVIDER [TARGET]", Short: "Fail a provider's calls on purpose for a while",
		Long: `Rehearse an outage: calls to a Provider, or to one of its models or tools, fail
before they are sent. Real tasks are affected.`,
		Example: `  kubectl holdfast drill openai --fault RateLimited --percent 50 --for 10m
  kubectl holdfast drill openai --end`,
		PreRunE: func(*cobra.Command, []string) error {
			matched, known := match(class, outages)
			switch class = string(matched); {
			case !known:
				return usagef("--fault must be one of %s", strings.Join(texts(outages), ", "))
			case percent < 1 || percent > 100:
				return usagef("--percent must be from 1 to 100")
			}
			return nil
		},
	}, intervention{
		field: "drill", lasts: defaultDrill, inForce: drillInForce, exempt: drillInForce,
		begin: func(until metav1.Time) (any, string) {
			return v1alpha1.Drill{Fault: v1alpha1.FaultClass(class), Percent: &percent, Until: until},
				fmt.Sprintf("%d%% of calls fail as %s", percent, class)
		},
	})
	command.Flags().StringVar(&class, "fault", string(fault.Overloaded), "The class of the failures")
	command.Flags().Int32Var(&percent, "percent", 100, "The share of calls that fail")
	completeFlag(command, "fault", oneOf(outages...))
	return command
}
