// The last recording and its result, which the browser keeps from one visit to the next. The editor keeps the corrections.

/** @typedef {{audio: File, transcript?: File, count: string, content: string, sound: Blob}} Visit */

const [DATABASE, KEPT_FORMAT] = ["whospoke", 1];

/** @type {(act: (store: IDBObjectStore) => IDBRequest) => Promise<any>} */
function inStore(act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(DATABASE, KEPT_FORMAT);
    opening.onupgradeneeded = () => opening.result.createObjectStore("visits");
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("visits", "readwrite");
      const request = act(transaction.objectStore("visits"));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

/** @type {(visit: Visit) => Promise<void>} */
const keepVisit = (visit) => inStore((store) => store.put(visit, "last"));
/** @type {() => Promise<Visit | undefined>} */
const keptVisit = () => inStore((store) => store.get("last"));

function wipeAll() {
  for (const key of Object.keys(localStorage).filter((key) => key.startsWith("whospoke "))) localStorage.removeItem(key);
  return inStore((store) => store.clear());
}
