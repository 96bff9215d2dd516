// What the page's scripts get from elsewhere.

declare function openEditor(data: Content, host: Host): void;
