package main

import (
	"github.com/spf13/cobra"

	"github.com/toolsift/toolsift/internal/atomicfile"
)

func modelCommand(out *console) *cobra.Command {
	var output string
	command := &cobra.Command{
		Use:   "model NAME [-o OUT.siftmodel]",
		Short: "Download and convert a model, and maybe save its file",
		Long: `Download or read a sentence encoder or an extractive reader, and convert it to one compact file.

NAME is a model on huggingface.co, a folder, fast or precise. Downloads honour HF_ENDPOINT
and HF_TOKEN. Converted models are kept in $TOOLSIFT_CACHE, or else your cache folder.
Save the file to load it in a page, a Worker or a Go program.`,
		Example: `  toolsift model precise -o precise.siftmodel
  toolsift model sentence-transformers/all-MiniLM-L6-v2 -o minilm.siftmodel`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "none" {
				return usageError(command, "give the NAME of one model")
			}
			if err := checkOutput(output, ".siftmodel"); err != nil {
				return err
			}
			model, err := out.models().Get(command.Context(), args[0])
			if err == nil && output != "" {
				err = atomicfile.Write(output, model.Bytes())
			}
			if err != nil {
				return err
			}
			info := model.Info()
			out.line("%s: %s, %s, fingerprint %s", info.Name, count(info.Dims, "dimension"), size(len(model.Bytes())), info.Fingerprint)
			return nil
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the model `FILE` to write")
	return command
}
