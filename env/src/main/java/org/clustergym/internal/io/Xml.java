package org.clustergym.internal.io;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import javax.xml.stream.Location;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.clustergym.InputException;
import org.codehaus.stax2.XMLInputFactory2;

/** An XML element that knows its line. Entities and DTDs are never loaded. */
public record Xml(
    String file,
    int line,
    String name,
    Map<String, String> attributes,
    String text,
    List<Xml> children) {
  private static final int MAX_DEPTH = 64;

  public static Xml parse(Text source) {
    XMLInputFactory factory = new WstxInputFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_NAMESPACE_AWARE, false);
    factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
    factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, MAX_DEPTH);
    // XML allows nothing before its declaration, but pasted files often have blank lines there.
    String content = source.content().replaceFirst("\\A(\\s+)(<\\?xml[^>]*>)", "$2$1");
    XMLStreamReader reader = null;
    try {
      reader = factory.createXMLStreamReader(new StringReader(content));
      while (!reader.isStartElement()) {
        reader.next();
      }
      return element(source.name(), reader);
    } catch (XMLStreamException e) {
      Location at =
          e.getLocation() == null && reader != null ? reader.getLocation() : e.getLocation();
      throw new InputException(
          "%s:%d: not valid XML: %s. Correct the file; entities are not read"
              .formatted(
                  source.name(),
                  at == null ? 1 : at.getLineNumber(),
                  String.valueOf(e.getMessage()).replaceFirst("(?s)\\.?\\R.*", "")),
          e);
    }
  }

  private static Xml element(String file, XMLStreamReader reader) throws XMLStreamException {
    int line = reader.getLocation().getLineNumber();
    String name = reader.getLocalName();
    Map<String, String> attributes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int i = 0; i < reader.getAttributeCount(); i++) {
      attributes.put(reader.getAttributeLocalName(i), reader.getAttributeValue(i).strip());
    }
    StringBuilder text = new StringBuilder();
    List<Xml> children = new ArrayList<>();
    while (reader.next() != XMLStreamConstants.END_ELEMENT) {
      if (reader.isStartElement()) {
        children.add(element(file, reader));
      } else if (reader.isCharacters() || reader.getEventType() == XMLStreamConstants.CDATA) {
        text.append(reader.getText());
      }
    }
    return new Xml(file, line, name, attributes, text.toString().strip(), children);
  }

  @Override
  public String text() {
    return Encoding.requireDecoded(text, this::error);
  }

  @Override
  public Map<String, String> attributes() {
    attributes.values().forEach(value -> Encoding.requireDecoded(value, this::error));
    return attributes;
  }

  public boolean is(String other) {
    return name.equalsIgnoreCase(other);
  }

  /** The last child of this name, which is the one that Hadoop takes. */
  public Optional<Xml> child(String childName) {
    return children.stream().filter(child -> child.is(childName)).reduce((earlier, later) -> later);
  }

  /** Parses the text, and puts this element's place before any error. */
  public <T> T value(Function<String, T> parser) {
    String decoded = text();
    try {
      return parser.apply(decoded);
    } catch (InputException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  public InputException error(String causeAndFix) {
    return new InputException(file + ":" + line + ": " + causeAndFix);
  }
}
