// Keeps values in the browser. Where its storage is full or forbidden, the page works without.

function store(storageName) {
  return {
    get(name, fallback) {
      try {
        return JSON.parse(window[storageName].getItem(`tilmach.${name}`)) ?? fallback;
      } catch {
        return fallback;
      }
    },
    set(name, value) {
      try {
        window[storageName].setItem(`tilmach.${name}`, JSON.stringify(value));
      } catch {
        // The value lasts until the page is reloaded.
      }
    },
  };
}

export const kept = store("localStorage");

// For the key and for users' text, which the next person at the computer should not find.
export const forSession = store("sessionStorage");

// Restores a field's text after a reload. What was typed while the page was loading wins.
export function keepTyped(field, name) {
  const keep = () => forSession.set(name, field.value);
  field.value ||= forSession.get(name, "");
  field.addEventListener("input", keep);
  keep();
}
