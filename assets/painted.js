// Says when the browser has drawn what came before it.

export default function ({ setTriggerValue }) {
  requestAnimationFrame(() => setTimeout(() => setTriggerValue("painted", true)));
}
