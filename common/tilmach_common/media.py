"""The files that the recognizer reads, and where a model keeps what it reads them with."""

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".pdf")
RECORDING_SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3")
RECOGNIZED_SUFFIXES = PICTURE_SUFFIXES + RECORDING_SUFFIXES

RECOGNIZER = "recognizer"  # the service, and the folder of its three optional parts
READER, SPEECH, WAKE_WORD = (f"{RECOGNIZER}/{part}" for part in ("reader", "speech", "wake_word"))
