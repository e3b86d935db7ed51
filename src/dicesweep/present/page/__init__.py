"""One self-contained page that says what each study found."""
