"""Files and microphones: decoding into windows on a file's own timeline, seeking and encoding."""
