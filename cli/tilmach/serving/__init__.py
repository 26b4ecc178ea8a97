"""Starting and stopping the processes of `tilmach serve`."""
