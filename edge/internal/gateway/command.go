package gateway

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// inheritedVariables are those that MCP's SDKs pass to a server. The others may hold secrets.
func inheritedVariables() []string {
	if runtime.GOOS == "windows" {
		return []string{
			"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT", "PROCESSOR_ARCHITECTURE", "PROGRAMDATA",
			"PROGRAMFILES", "PROGRAMFILES(X86)", "PROGRAMW6432", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE", "WINDIR",
		}
	}
	return []string{"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER"}
}

func (u *upstream) command() *exec.Cmd {
	command := exec.Command(u.server.Command, u.server.Args...)
	command.Dir, command.WaitDelay = u.server.Folder, time.Second
	for _, name := range inheritedVariables() {
		// A value that starts with () is a shell's function.
		if value, isSet := os.LookupEnv(name); isSet && !strings.HasPrefix(value, "()") {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	for name, value := range u.server.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	command.Env = append(command.Env, chainVariable+"="+strings.Join(u.chain, " "))
	return command
}
