// Takes the files that are chosen with a file field, or dropped on its label.

export function whenChosen(field, take) {
  const takeChosen = () => {
    const files = [...field.files];
    field.value = ""; // or choosing the same file again, perhaps after an edit, would be no change
    if (files.length > 0) take(files);
  };
  field.addEventListener("change", takeChosen);
  takeChosen(); // those that were chosen while the page was loading
  const label = field.closest("label");
  label.addEventListener("dragover", (event) => event.preventDefault());
  label.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length > 0) take([...event.dataTransfer.files]);
  });
}
